import {
  BufferAttribute,
  BufferGeometry,
  Group,
  LineBasicMaterial,
  LineSegments,
  Points,
  PointsMaterial,
} from "three";
import type { Contact } from "../../src/index.js";
import { CONTACT } from "./colors.js";

/** Draws contact points and their normals, through whatever is in front. */
export class Contacts {
  readonly #points = new Points(
    new BufferGeometry(),
    new PointsMaterial({ color: CONTACT, size: 5, sizeAttenuation: false, depthTest: false }),
  );
  readonly #normals = new LineSegments(
    new BufferGeometry(),
    new LineBasicMaterial({ color: CONTACT, depthTest: false }),
  );
  readonly group = new Group().add(this.#points, this.#normals);

  constructor() {
    this.group.renderOrder = 1;
  }

  update(contacts: Contact[], normalLength: number): void {
    this.group.visible = contacts.length > 0;
    if (!this.group.visible) return;
    const tip = ({ point, normal }: Contact) =>
      point.map((start, axis) => start + normalLength * (normal[axis] ?? 0));
    replace(
      this.#points,
      contacts.flatMap(({ point }) => point),
    );
    replace(
      this.#normals,
      contacts.flatMap((contact) => [...contact.point, ...tip(contact)]),
    );
  }
}

function replace(object: Points | LineSegments, positions: number[]): void {
  object.geometry.dispose();
  const attribute = new BufferAttribute(new Float32Array(positions), 3);
  object.geometry = new BufferGeometry().setAttribute("position", attribute);
}
