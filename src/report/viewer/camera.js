import { clamp } from "./numbers.js";

/** Maps the world to the stage's CSS pixels. It keeps its zoom relative to the whole view, so resizing keeps the framing. */
export class Camera {
  /** @type {Point} */
  centre = [0, 0];
  /** Counts pans, so that Follow can tell that the user has moved the view. */
  pans = 0;
  zoom = 1;
  width = 1;
  height = 1;
  #view;

  /** @param {PageData} data */
  constructor(data) {
    this.#view = data.view;
    this.ySign = data.yDown ? 1 : -1;
    this.fit();
  }

  /** Pixels for each unit of the scene. */
  get scale() {
    const [left, bottom, right, top] = this.#view;
    const roomForControls = Math.min(80, this.height / 4);
    return this.zoom * Math.min(this.width / (right - left), (this.height - roomForControls) / (top - bottom));
  }

  fit() {
    const [left, bottom, right, top] = this.#view;
    this.centre = [(left + right) / 2, (bottom + top) / 2];
    this.zoom = 1;
  }

  /**
   * @param {Point} point
   * @returns {Point}
   */
  toScreen([x, y]) {
    const scale = this.scale;
    return [this.width / 2 + (x - this.centre[0]) * scale, this.height / 2 + (y - this.centre[1]) * scale * this.ySign];
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  toWorld([x, y]) {
    const scale = this.scale;
    return [
      this.centre[0] + (x - this.width / 2) / scale,
      this.centre[1] + ((y - this.height / 2) / scale) * this.ySign,
    ];
  }

  /** @param {Point} pixels How far the picture moves. */
  pan(pixels) {
    ++this.pans;
    this.#shift(pixels);
  }

  /** @param {Point} pixels */
  #shift([right, down]) {
    this.centre = this.toWorld([this.width / 2 - right, this.height / 2 - down]);
  }

  /**
   * @param {number} factor
   * @param {Point} pixel The one that stays where it is.
   */
  zoomBy(factor, pixel = [this.width / 2, this.height / 2]) {
    const anchor = this.toWorld(pixel);
    this.zoom = clamp(this.zoom * factor, 1e-3, 1e5);
    const [x, y] = this.toScreen(anchor);
    this.#shift([pixel[0] - x, pixel[1] - y]);
  }
}
