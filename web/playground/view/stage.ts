import {
  Color,
  DirectionalLight,
  Fog,
  HemisphereLight,
  MathUtils,
  PerspectiveCamera,
  Scene,
  Sphere,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { bodyNamed, type Session } from "../sessions/session.js";
import { Bodies } from "./bodies.js";
import { BACKGROUND } from "./colors.js";
import { Contacts } from "./contacts.js";
import { Follower } from "./follow.js";
import { Marker } from "./marker.js";
import { isPitch } from "./pitch.js";

/** What the camera looks at, and from where. */
interface Shot {
  focus: Sphere;
  eye: Vector3;
}

const RING: Shot = { focus: new Sphere(new Vector3(0, -1, 0), 10), eye: new Vector3(0, 17, 21) };
const LANE: Shot = {
  focus: new Sphere(new Vector3(0.25, 0, 1.9), 3.5),
  eye: new Vector3(0.35, 1.15, 6.2),
};
const PITCH: Shot = { focus: new Sphere(new Vector3(), 38), eye: new Vector3(75, 70, 0) };
/** From behind a body that is followed. */
const BEHIND: Partial<Record<string, Shot>> = {
  walk: { focus: new Sphere(new Vector3(), 14), eye: new Vector3(0, 2.8, 7.5) },
  drive: { focus: new Sphere(new Vector3(), 26), eye: new Vector3(0, 2.8, 9) },
  football: { focus: new Sphere(new Vector3(), 34), eye: new Vector3(0, 5, 12) },
};
/** In degrees. */
const FIELD_OF_VIEW = { still: 38, following: 55 };
/** In a canvas narrower than this, the view grows in height so that it loses no width. */
const LEAST_ASPECT = 1.1;
/** In radians from straight above. The camera stays over its target, and so over the floor. */
const LOWEST_ORBIT = MathUtils.degToRad(87);
const TOWARDS_SUN = new Vector3(0.22, 1, 0.75).normalize();

/** The 3D view. */
export class Stage {
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #camera = new PerspectiveCamera();
  readonly #controls: OrbitControls;
  readonly #sun = new DirectionalLight("#fff4e2", 2.3);
  readonly #contacts = new Contacts();
  readonly #marker = new Marker();
  #follower: Follower | undefined;
  #bodies: Bodies | undefined;
  #session: Session | undefined;

  /** Calls `onChange` when the camera or the canvas changes. */
  constructor(canvas: HTMLCanvasElement, onChange: () => void) {
    const isFast = hasGraphicsCard();
    this.#renderer = new WebGLRenderer({ canvas, antialias: isFast });
    this.#renderer.shadowMap.enabled = true;
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.#controls.maxPolarAngle = LOWEST_ORBIT;
    this.#controls.screenSpacePanning = false;
    this.#controls.addEventListener("change", onChange);
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(isFast ? 2048 : 1024);
    this.#sun.shadow.bias = -0.001;
    this.#scene.background = new Color(BACKGROUND);
    const sky = new HemisphereLight("#dfe8ff", "#6b6258", 1.5);
    this.#scene.add(sky, this.#sun, this.#sun.target, this.#contacts.group, this.#marker.group);
    new ResizeObserver(() => {
      this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
      this.#renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.#camera.aspect = canvas.clientWidth / canvas.clientHeight;
      onChange();
    }).observe(canvas);
  }

  /** The camera's angle about y, in radians. At 0 it looks along −z. */
  get heading(): number {
    return this.#controls.getAzimuthalAngle();
  }

  show(session: Session): void {
    const { kind, world, followed } = session;
    this.#bodies?.dispose();
    this.#bodies = new Bodies(world, followed !== undefined);
    this.#bodies.update(1, false);
    this.#scene.add(this.#bodies.group);
    // Another throw keeps the view that the user chose.
    const keepsView = kind === "bowling" && this.#session?.kind === kind;
    this.#session = session;
    if (!keepsView) this.resetView();
  }

  /** Returns to the session's own shot, or frames the bodies where they are now. */
  resetView(): void {
    if (!this.#session || !this.#bodies) return;
    const { kind, game, world, followed } = this.#session;
    this.#follower = followed && new Follower(this.#camera, this.#controls.target);
    this.#controls.enablePan = !followed;
    this.#controls.minDistance = followed ? 2 : 0;
    const isFixed = (name: string) => bodyNamed(world, name)?.kind === "fixed";
    const preset = isFixed("foul board") ? LANE : isFixed("ring") && RING;
    this.#aim(
      BEHIND[game?.name ?? kind] ?? (preset || (isPitch(world) ? PITCH : frame(this.#bodies))),
    );
  }

  draw(session: Session, alpha: number, show: { tint: boolean; contacts: boolean }): void {
    const { world, revision, own, game } = session;
    const distance = this.#controls.getDistance();
    this.#bodies?.update(alpha, show.tint, revision);
    this.#contacts.update(show.contacts ? world.contacts() : [], distance / 60);
    const quarry = game?.quarry ? bodyNamed(world, game.quarry) : undefined;
    this.#marker.update(own && this.#bodies?.poseOf(own), quarry && this.#bodies?.poseOf(quarry));
    this.#camera.fov = fieldOfView(this.#follower !== undefined, this.#camera.aspect);
    this.#camera.near = distance / 50;
    this.#camera.far = distance * 200;
    this.#camera.updateProjectionMatrix();
    this.#renderer.render(this.#scene, this.#follow(session, alpha));
  }

  /** Gives the camera to draw with. */
  #follow(session: Session, alpha: number): PerspectiveCamera {
    if (!this.#follower || !this.#bodies || !session.followed) return this.#camera;
    const { target } = this.#controls;
    this.#follower.update(session, alpha, this.#bodies.poseOf(session.followed));
    this.#controls.update();
    this.#sun.position.add(target).sub(this.#sun.target.position);
    this.#sun.target.position.copy(target);
    const camera = this.#camera.clone();
    camera.position.copy(this.#follower.eye(session));
    return camera;
  }

  #aim({ focus: { center, radius }, eye }: Shot): void {
    this.#camera.position.copy(eye);
    this.#controls.target.copy(center);
    this.#controls.maxDistance = 8 * radius;
    this.#controls.update();
    this.#scene.fog = new Fog(BACKGROUND, 4 * radius, 14 * radius);

    const reach = 1.3 * radius;
    const { shadow, position, target } = this.#sun;
    position.copy(center).addScaledVector(TOWARDS_SUN, 2 * reach);
    target.position.copy(center);
    shadow.normalBias = reach / 400;
    const [left, right, top, bottom] = [-reach, reach, reach, -reach];
    Object.assign(shadow.camera, { left, right, top, bottom, near: 0, far: 5 * reach });
    shadow.camera.updateProjectionMatrix();
  }
}

/** In degrees, from top to bottom. */
function fieldOfView(isFollowing: boolean, aspect: number): number {
  if (isFollowing) return FIELD_OF_VIEW.following;
  const slope = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW.still / 2));
  return 2 * MathUtils.radToDeg(Math.atan(slope * Math.max(1, LEAST_ASPECT / aspect)));
}

/** Without one, the browser draws in software, and smooth edges would halve the frame rate. */
function hasGraphicsCard(): boolean {
  const context = document.createElement("canvas").getContext("webgl2");
  if (!context) {
    throw new Error(
      "The playground needs WebGL 2. Turn on graphics acceleration, or try another browser.",
    );
  }
  const info = context.getExtension("WEBGL_debug_renderer_info");
  const renderer: unknown = info && context.getParameter(info.UNMASKED_RENDERER_WEBGL);
  return !/swiftshader|llvmpipe|basic render/i.test(String(renderer));
}

function frame(bodies: Bodies): Shot {
  const bounds = bodies.bounds();
  const focus = bounds.isEmpty() ? new Sphere() : bounds.getBoundingSphere(new Sphere());
  focus.radius = Math.max(focus.radius, 3);
  const eye = new Vector3(0.45, 0.5, 1).setLength(3.4 * focus.radius).add(focus.center);
  return { focus, eye };
}
