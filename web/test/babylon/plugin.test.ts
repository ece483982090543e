// One process for all the plugin's tests, because Babylon takes seconds to load.
import "./bodies.js";
import "./character.js";
import "./constraints.js";
import "./errors.js";
import "./events.js";
import "./far.js";
import "./instances.js";
import "./jitter.js";
import "./match.js";
import "./materials.js";
import "./nodes.js";
import "./queries.js";
import "./rollback.js";
import "./shapes.js";
import "./ticks.js";
