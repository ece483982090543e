// A state recorder on a flat buffer that is reused. Jolt's own, on a string stream, is much slower.

#include <Jolt/Jolt.h>

#include <Jolt/Physics/StateRecorder.h>

#include <cstring>
#include <vector>

struct FlatRecorder final : JPH::StateRecorder {
    std::vector<unsigned char> bytes;
    size_t written = 0;
    size_t read = 0;

    void WriteBytes(const void* data, size_t size) override {
        if (written + size > bytes.size()) bytes.resize(2 * (written + size));
        std::memcpy(bytes.data() + written, data, size);
        written += size;
    }

    void ReadBytes(void* data, size_t size) override {
        if (read + size <= written) std::memcpy(data, bytes.data() + read, size);
        read += size;
    }

    bool IsEOF() const override { return read > written; }
    bool IsFailed() const override { return read > written; }
};

extern "C" {
FlatRecorder* flat_recorder_create() { return new FlatRecorder; }
void flat_recorder_destroy(FlatRecorder* recorder) { delete recorder; }
void flat_recorder_clear(FlatRecorder* recorder) { recorder->written = recorder->read = 0; }
void flat_recorder_rewind(FlatRecorder* recorder) { recorder->read = 0; }
size_t flat_recorder_size(const FlatRecorder* recorder) { return recorder->written; }
const unsigned char* flat_recorder_data(const FlatRecorder* recorder) { return recorder->bytes.data(); }
}
