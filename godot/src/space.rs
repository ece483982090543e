//! What scripts can do with a space that Godot has no call for.

use std::sync::Arc;

use godot::classes::World3D;
use godot::global::Error as Code;
use godot::prelude::*;
use samestep::{Checkpoint, World};
use xxhash_rust::xxh3::xxh3_64;

use crate::driver::{self, Signals};
use crate::physics::{self, Changes, Error, Notes, Result};

/// A save is this, the hash and the length of the notes, the notes, and the world's own save.
const MAGIC: &[u8; 8] = b"SAMEGD01";

/// Steps, rewinds, compares and saves the physics of a `World3D`.
///
/// ```gdscript
/// var space := SamestepSpace.of(get_world_3d())
/// space.manual = true
/// var before := space.checkpoint()
/// space.step()
/// var checksum := space.checksum()
/// space.restore(before)
/// space.step()
/// assert(space.checksum() == checksum)
/// ```
///
/// Call its methods from `_physics_process`, or from anywhere else but a physics signal or
/// `_integrate_forces`.
#[derive(GodotClass)]
#[class(no_init)]
pub struct SamestepSpace {
    base: Base<RefCounted>,
    rid: Rid,
    /// If true, Godot does not step the space, and it moves only by `step`.
    #[var(get, set)]
    manual: PhantomVar<bool>,
    /// How many steps have led to the present state.
    #[var(get, no_set)]
    tick: PhantomVar<i64>,
}

/// A moment that a `SamestepSpace` can go back to.
///
/// It costs memory for all that has moved since, until you drop your last reference to it.
#[derive(GodotClass)]
#[class(no_init)]
pub struct SamestepCheckpoint {
    /// The tick at which it was taken.
    #[var(no_set)]
    tick: i64,
    mark: Arc<Checkpoint>,
    notes: Vec<u8>,
}

#[godot_api]
impl SamestepSpace {
    /// Emitted within `restore` and `load`, before any node is moved. This is the time to add and remove
    /// nodes, which checkpoints do not hold.
    ///
    /// `surplus` lists the nodes that had no body at that moment. `missing` maps the path of each body
    /// whose node is not in the tree to that node, or to `null` if it was freed. A node that you add at
    /// that path now takes the body over.
    #[signal]
    fn restoring(surplus: Array<Gd<Node>>, missing: VarDictionary);

    /// The space of a world. It is `null`, with an error, unless Samestep is the 3D physics engine.
    #[func]
    fn of(world: Option<Gd<World3D>>) -> Option<Gd<Self>> {
        if world.is_none() {
            godot_error!(
                "Samestep: the world is null; a node has one only while it is in the tree"
            );
        }
        Self::from_rid(world?.get_space())
    }

    /// The same for a space from `PhysicsServer3D.space_create`.
    #[func]
    fn from_rid(space: Rid) -> Option<Gd<Self>> {
        if !physics::with(|physics| physics.spaces.contains(space)) {
            godot_error!(
                "Samestep: {space} is not one of its spaces; is it the 3D physics engine?"
            );
            return None;
        }
        let (manual, tick) = Default::default();
        Some(Gd::from_init_fn(|base| Self { base, rid: space, manual, tick }))
    }

    #[func]
    fn get_manual(&self) -> bool {
        physics::run(|physics| Ok(!physics.space(self.rid)?.is_active))
    }

    #[func]
    fn set_manual(&mut self, manual: bool) {
        physics::run(|physics| physics.space_mut(self.rid).map(|it| it.is_active = !manual));
    }

    #[func]
    fn get_tick(&self) -> i64 {
        physics::run(|physics| Ok(physics.space(self.rid)?.world.tick() as i64))
    }

    /// Advances by one tick. Before it returns, the nodes have moved, `_integrate_forces` has run, and
    /// bodies and areas have emitted their signals.
    ///
    /// `tick_rate` is in ticks a second, up to 1,000, and 0 means `Engine.physics_ticks_per_second`.
    /// A change of it wakes every body.
    #[func(gd_self)]
    fn step(this: Gd<Self>, #[opt(default = 0)] tick_rate: u32) {
        let rate = if tick_rate == 0 { physics::default_tick_rate() } else { tick_rate };
        Self::attempt(&this, "step", |rid| {
            physics::with(|physics| physics.space_mut(rid)?.set_tick_rate(rate))?;
            driver::before_step(rid);
            physics::with(|physics| physics.space_mut(rid).map(|it| it.world.step()))?;
            driver::after_step(rid);
            Ok(())
        });
    }

    /// Marks this moment, so that `restore` can return to it.
    #[func(gd_self)]
    fn checkpoint(this: Gd<Self>) -> Option<Gd<SamestepCheckpoint>> {
        let (mark, notes) = Self::settled(&this, "checkpoint", |space| {
            (space.hold_checkpoint(), space.notes.to_bytes())
        })?;
        Some(Gd::from_object(SamestepCheckpoint { tick: mark.tick() as i64, mark, notes }))
    }

    /// Undoes every step and edit since a checkpoint. It stays valid, and later ones expire.
    ///
    /// Nodes get back their poses, velocities, physics properties, contacts and overlaps. They emit no
    /// signals for that unless `emit_signals` is true, and the steps that follow emit what they did before.
    #[func(gd_self)]
    fn restore(
        this: Gd<Self>,
        checkpoint: Option<Gd<SamestepCheckpoint>>,
        #[opt(default = false)] emit_signals: bool,
    ) -> Code {
        let restored = Self::attempt(&this, "restore", |rid| {
            let checkpoint = checkpoint.ok_or(Error::Refused("the checkpoint is null".into()))?;
            let (mark, notes) = (checkpoint.bind().mark.clone(), checkpoint.bind().notes.clone());
            physics::with(|physics| physics.space_mut(rid)?.restore(&mark))?;
            Self::follow(&this, &notes, emit_signals);
            Ok(())
        });
        restored.map_or(Code::ERR_INVALID_PARAMETER, |()| Code::OK)
    }

    /// 32 hexadecimal digits over the whole state. Spaces that get the same calls in the same order have
    /// the same checksum, on every machine.
    #[func(gd_self)]
    fn checksum(this: Gd<Self>) -> GString {
        let checksum = Self::settled(&this, "checksum", |space| space.world.checksum().to_string());
        GString::from(&checksum.unwrap_or_default())
    }

    /// The whole state, as bytes that `load` reads on any machine.
    #[func(gd_self)]
    fn save(this: Gd<Self>) -> PackedByteArray {
        let save = Self::settled(&this, "save", |space| {
            let notes = space.notes.to_bytes();
            let sizes = [xxh3_64(&notes), notes.len() as u64].map(u64::to_le_bytes);
            [MAGIC, sizes.as_flattened(), &notes, &space.world.save()].concat()
        });
        save.unwrap_or_default().into()
    }

    /// Takes on a saved state, as `restore` does. Bodies find their nodes by their paths within the
    /// viewport. Every checkpoint expires. A damaged save is an error, and changes nothing.
    #[func(gd_self)]
    fn load(
        this: Gd<Self>,
        save: PackedByteArray,
        #[opt(default = false)] emit_signals: bool,
    ) -> Code {
        let loaded = Self::attempt(&this, "load", |rid| {
            let (world, notes) = read_save(save.as_slice())?;
            physics::with(|physics| physics.space_mut(rid).map(|it| it.replace_world(world)))?;
            Self::follow(&this, notes, emit_signals);
            Ok(())
        });
        loaded.map_or(Code::ERR_INVALID_DATA, |()| Code::OK)
    }

    /// Starts afresh at tick 0 from the nodes as they stand, so that the state no longer depends on what
    /// came and went before. Call it on every machine when a level begins. Every checkpoint expires.
    #[func(gd_self)]
    fn restart(this: Gd<Self>) {
        Self::attempt(&this, "restart", |rid| {
            driver::restart(rid, None, physics::default_tick_rate());
            Ok(())
        });
    }

    /// Makes a restored space agree with the tree, for a game that adds and frees nodes outside its
    /// rollback. Nodes and joints without a body get one as they stand, and bodies without a node go.
    #[func(gd_self)]
    fn reconcile(this: Gd<Self>) {
        Self::attempt(&this, "reconcile", |rid| {
            driver::flush(rid);
            physics::with(|physics| physics.reconcile(rid))
        });
    }
}

impl SamestepSpace {
    /// Works on the space unless that is in a callback, and prints any error.
    fn attempt<T>(this: &Gd<Self>, name: &str, work: impl FnOnce(Rid) -> Result<T>) -> Option<T> {
        let rid = this.bind().rid;
        let result = driver::check_idle(rid).and_then(|()| work(rid));
        result.map_err(|error| godot_error!("Samestep: {name}: {error}")).ok()
    }

    /// The same, once all edits have reached it.
    fn settled<T>(this: &Gd<Self>, name: &str, work: fn(&mut physics::Space) -> T) -> Option<T> {
        Self::attempt(this, name, |rid| {
            driver::flush(rid);
            physics::with(|physics| physics.space_mut(rid).map(work))
        })
    }

    fn follow(this: &Gd<Self>, notes: &[u8], emit_signals: bool) {
        let (rid, node) = (this.bind().rid, |id| Gd::<Node>::try_from_instance_id(id).ok());
        let signals = if emit_signals { Signals::Emitted } else { Signals::Blocked };
        driver::follow(rid, notes, signals, |Changes { vanished, missing }| {
            let surplus: Array<_> = vanished.into_iter().filter_map(node).collect();
            let mut nodes = VarDictionary::new();
            for (path, id) in missing {
                nodes.set(&path.to_variant(), &id.and_then(node).to_variant());
            }
            this.signals().restoring().emit(&surplus, &nodes);
        });
    }
}

fn read_save(bytes: &[u8]) -> Result<(World, &[u8])> {
    let parts = || {
        let (hash, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (notes, world) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        (xxh3_64(notes) == u64::from_le_bytes(*hash)).then_some((notes, world))
    };
    let damaged = || Error::Refused("the bytes are not a whole save of a space".into());
    let (notes, world) = parts().ok_or_else(damaged)?;
    let world = World::load(world)?;
    if Notes::from_bytes(notes)?.describe(&world) { Ok((world, notes)) } else { Err(damaged()) }
}
