//! The Rust side of recorder.cpp.

use std::ptr::null;

use oxijolt_sys::*;

// The C bindings take a recorder to be Jolt's own, but use only the base class that ours shares.
unsafe extern "C" {
    safe fn flat_recorder_create() -> *mut JPH_StateRecorder;
    fn flat_recorder_destroy(recorder: *mut JPH_StateRecorder);
    fn flat_recorder_clear(recorder: *mut JPH_StateRecorder);
    fn flat_recorder_rewind(recorder: *mut JPH_StateRecorder);
    fn flat_recorder_size(recorder: *const JPH_StateRecorder) -> usize;
    fn flat_recorder_data(recorder: *const JPH_StateRecorder) -> *const u8;
}

pub struct Recorder(*mut JPH_StateRecorder);

impl Recorder {
    pub fn new() -> Self {
        Self(flat_recorder_create())
    }

    /// Replaces the recording with the whole state of a system, and returns its bytes.
    pub fn save(&mut self, system: &JPH_PhysicsSystem) -> &[u8] {
        // SAFETY: the recorder lives as long as `self`, and a state is never empty.
        unsafe {
            flat_recorder_clear(self.0);
            JPH_PhysicsSystem_SaveState(system, self.0, JPH_StateRecorderState_All, null(), 0);
            std::slice::from_raw_parts(flat_recorder_data(self.0), flat_recorder_size(self.0))
        }
    }

    pub fn restore(&mut self, system: &mut JPH_PhysicsSystem) {
        // SAFETY: the recorder lives as long as `self`.
        unsafe {
            flat_recorder_rewind(self.0);
            assert!(JPH_PhysicsSystem_RestoreState(system, self.0), "Jolt could not restore");
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // SAFETY: it was created in `new` and is destroyed once.
        unsafe { flat_recorder_destroy(self.0) }
    }
}
