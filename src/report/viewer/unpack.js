export const FIELDS = ["x", "y", "angle", "vx", "vy", "omega", "awake"];

/** @param {string} base64 */
export async function inflate(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Undoes trace/pose_codec.cpp, a frame at a time. */
export class PoseDecoder {
  #bytes;
  #at = 0;
  /** @type {Map<number, number>} */
  #slots = new Map();
  #bits = new Uint32Array();

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  /** @returns {Poses} */
  next() {
    if (this.#bytes[this.#at++]) this.#readIds();
    const count = this.#slots.size;
    const bits = this.#bits.slice();
    for (let field = 0; field < FIELDS.length; ++field) {
      for (let i = 0; i < count; ++i) {
        const zigzag = this.#word(this.#at + i, count);
        bits[i * FIELDS.length + field] += (zigzag >>> 1) ^ -(zigzag & 1);
      }
      this.#at += 4 * count;
    }
    this.#bits = bits;
    return { slots: this.#slots, values: new Float32Array(bits.buffer) };
  }

  /**
   * @param {number} at
   * @param {number} stride From each of its four bytes to the next.
   */
  #word(at, stride = 1) {
    const bytes = this.#bytes;
    return bytes[at] | (bytes[at + stride] << 8) | (bytes[at + 2 * stride] << 16) | (bytes[at + 3 * stride] << 24);
  }

  #readIds() {
    const count = this.#word(this.#at);
    const slots = new Map();
    const bits = new Uint32Array(count * FIELDS.length);
    for (let i = 0, id = 0; i < count; ++i) {
      id += this.#word(this.#at + 4 + 4 * i);
      slots.set(id, i * FIELDS.length);
      const old = this.#slots.get(id);
      if (old !== undefined) bits.set(this.#bits.subarray(old, old + FIELDS.length), i * FIELDS.length);
    }
    this.#at += 4 + 4 * count;
    this.#slots = slots;
    this.#bits = bits;
  }
}
