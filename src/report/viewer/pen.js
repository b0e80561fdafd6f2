import { themeColour } from "./dom.js";

/** @typedef {ArrayLike<number>} Placement x, y and angle. */
/** @typedef {{colour: string, fill?: number, width?: number, dash?: number[]}} Ink `fill` is an opacity. */

export const AT_ORIGIN = [0, 0, 0];

/**
 * @param {Placement} placement
 * @param {Point} local
 * @returns {Point}
 */
export function placed(placement, [x, y]) {
  const [cos, sin] = [Math.cos(placement[2]), Math.sin(placement[2])];
  return [placement[0] + x * cos - y * sin, placement[1] + x * sin + y * cos];
}

/** Draws things of the world on the stage. It works in pixels, so that lines stay crisp at any zoom. */
export class Pen {
  /** @type {Ink | undefined} */
  #ink;
  /** @type {{left: number, top: number, width: number}[]} */
  #labels = [];

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {import("./camera.js").Camera} camera
   */
  constructor(context, camera) {
    this.context = context;
    this.camera = camera;
    context.lineJoin = "round";
  }

  /**
   * @param {Outline} outline
   * @param {Placement} placement
   * @param {Ink} ink
   */
  draw(outline, placement, ink) {
    this.#trace(outline, placement);
    this.#paint(ink, outline.form !== "line");
  }

  /**
   * @param {Point[]} points
   * @param {Ink} ink
   */
  line(points, ink) {
    this.draw({ form: "line", points, radius: 0 }, AT_ORIGIN, ink);
  }

  /**
   * @param {Point} point
   * @param {number} pixels
   * @param {Ink} ink
   */
  dot(point, pixels, ink) {
    this.context.beginPath();
    this.context.arc(...this.camera.toScreen(point), pixels, 0, 2 * Math.PI);
    this.#paint(ink, true);
  }

  /**
   * Beside the point, or further up or down where that place has a label already.
   * @param {Point} point
   * @param {string} text
   */
  label(point, text) {
    const HEIGHT = 22;
    const { context, camera } = this;
    const [x, y] = camera.toScreen(point);
    if (x < 0 || x > camera.width || y < 0 || y > camera.height) return;
    this.#ink = undefined;
    context.font = "600 12px system-ui, sans-serif";
    const width = context.measureText(text).width + 12;
    const left = Math.max(0, Math.min(x + 12, camera.width - width));
    const step = y > camera.height / 3 ? -HEIGHT : HEIGHT;
    let top = Math.max(y - 32, 0);
    /** @type {(other: {left: number, top: number, width: number}) => boolean} */
    const overlaps = (other) =>
      Math.abs(other.top - top) < HEIGHT && other.left < left + width && left < other.left + other.width;
    while (this.#labels.some(overlaps)) top += step;
    this.#labels.push({ left, top, width });
    context.fillStyle = themeColour("text");
    context.beginPath();
    context.roundRect(left, top, width, HEIGHT - 2, 4);
    context.fill();
    context.fillStyle = themeColour("stage");
    context.fillText(text, left + 6, top + 14);
  }

  /**
   * A character of text, centred on the point.
   * @param {Point} point
   * @param {string} glyph
   * @param {Ink} ink
   */
  glyph(point, glyph, ink) {
    const { context } = this;
    context.save();
    Object.assign(context, { font: "700 13px sans-serif", textAlign: "center", textBaseline: "middle" });
    context.fillStyle = themeColour(ink.colour);
    context.fillText(glyph, ...this.camera.toScreen(point));
    context.restore();
  }

  /**
   * Closed outlines, as one shape with no border.
   * @param {Point[][]} outlines
   * @param {Ink} ink
   */
  fill(outlines, ink) {
    const { context, camera } = this;
    context.beginPath();
    for (const outline of outlines) {
      context.moveTo(...camera.toScreen(outline[0]));
      for (const point of outline) context.lineTo(...camera.toScreen(point));
    }
    this.#use(ink);
    context.fill();
  }

  /**
   * Upright squares, as one shape with no seams.
   * @param {Point[]} centres
   * @param {number} side
   * @param {Ink} ink
   */
  squares(centres, side, ink) {
    const { context, camera } = this;
    const pixels = side * camera.scale;
    context.beginPath();
    for (const [x, y] of centres.map((centre) => camera.toScreen(centre)))
      context.rect(x - pixels / 2, y - pixels / 2, pixels, pixels);
    this.#use(ink);
    context.fill();
  }

  /**
   * Whether the outline is under that pixel, or all but.
   * @param {Outline} outline
   * @param {Placement} placement
   * @param {Point} pixel
   */
  covers(outline, placement, pixel) {
    const [x, y] = pixel.map((value) => value * devicePixelRatio);
    this.#trace(outline, placement);
    this.#ink = undefined;
    this.context.setLineDash([]);
    this.context.lineWidth = outline.form === "line" ? 10 : 3;
    return (outline.form !== "line" && this.context.isPointInPath(x, y)) || this.context.isPointInStroke(x, y);
  }

  /**
   * @param {Ink} ink
   * @param {boolean} closed
   */
  #paint(ink, closed) {
    this.#use(ink);
    if (closed && ink.fill) this.context.fill();
    this.context.stroke();
  }

  /** @param {Ink} ink */
  #use(ink) {
    const { context } = this;
    if (ink !== this.#ink) {
      this.#ink = ink;
      const opacity = Math.round((ink.fill ?? 0) * 255).toString(16);
      context.strokeStyle = themeColour(ink.colour);
      context.fillStyle = themeColour(ink.colour) + opacity.padStart(2, "0");
      context.lineWidth = ink.width ?? 1;
      context.setLineDash(ink.dash ?? []);
    }
  }

  /**
   * @param {Outline} outline
   * @param {Placement} placement
   */
  #trace(outline, placement) {
    const { context, camera } = this;
    // Worked out once for all points, since a pile has thousands of them in each frame.
    const { scale, ySign } = camera;
    const origin = camera.toScreen([placement[0], placement[1]]);
    const cos = Math.cos(placement[2]) * scale;
    const sin = Math.sin(placement[2]) * scale;
    /** @type {Point[]} */
    const pixels = outline.points.map((p) => [
      origin[0] + p[0] * cos - p[1] * sin,
      origin[1] + (p[0] * sin + p[1] * cos) * ySign,
    ]);
    context.beginPath();
    if (outline.form === "round") {
      this.#traceRound(pixels[0], pixels[pixels.length - 1], outline.radius * scale, placement[2] * ySign);
      return;
    }
    const corners = outline.form === "plane" ? this.#planeCorners(pixels[0], pixels[1]) : pixels;
    for (const corner of corners) context.lineTo(corner[0], corner[1]);
    if (outline.form !== "line") context.closePath();
  }

  /**
   * A circle gets a spoke, to show how it has turned.
   * @param {Point} a
   * @param {Point} b
   * @param {number} radius
   * @param {number} angle
   */
  #traceRound(a, b, radius, angle) {
    if (a[0] === b[0] && a[1] === b[1]) {
      this.context.moveTo(...a);
      this.context.arc(...a, radius, angle, angle + 2 * Math.PI);
      return;
    }
    const side = Math.atan2(b[1] - a[1], b[0] - a[0]) + Math.PI / 2;
    this.context.arc(...a, radius, side, side + Math.PI);
    this.context.arc(...b, radius, side + Math.PI, side);
    this.context.closePath();
  }

  /**
   * A box that covers as much of a plane as the stage can show.
   * @param {Point} surface
   * @param {Point} outside
   */
  #planeCorners(surface, outside) {
    const { width, height } = this.camera;
    const outward = [...surface, Math.atan2(outside[1] - surface[1], outside[0] - surface[0])];
    const [above, along] = placed([0, 0, -outward[2]], [width / 2 - surface[0], height / 2 - surface[1]]);
    const reach = width + height;
    const depth = Math.min(above, 0) - reach;
    /** @type {Point[]} */
    const corners = [
      [0, along - reach],
      [0, along + reach],
      [depth, along + reach],
      [depth, along - reach],
    ];
    return corners.map((corner) => placed(outward, corner));
  }
}
