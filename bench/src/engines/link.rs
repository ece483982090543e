//! A joint as the peers know them.

use samestep::JointDef;

/// Its axis is x. Angles are in radians.
pub enum Link {
    Ball,
    Hinge { range: [f32; 2] },
    Socket { swing: f32, twist: [f32; 2] },
}

impl Link {
    pub fn of(joint: &JointDef) -> Self {
        let about = |axes| joint.limits.iter().find(|it| it.angular && it.axes == axes);
        match (about([true, false, false]), about([false, true, true])) {
            (None, None) => Self::Ball,
            (Some(x), Some(yz)) if yz.max == 0.0 => Self::Hinge { range: [x.min, x.max] },
            (Some(x), Some(yz)) => Self::Socket { swing: yz.max, twist: [x.min, x.max] },
            _ => panic!("no timed scene has {joint:?}"),
        }
    }
}
