// What html.cpp and page_track.cpp put in a page, and the shapes that the viewer makes of it.

type Point = [number, number];

interface Outline {
  form: "polygon" | "round" | "line" | "plane";
  points: Point[];
  radius: number;
}

interface Figure {
  id: number;
  kind: "body" | "collider" | "character" | "joint" | "area" | "query";
  name: string;
  tags: string[];
  motion: "static" | "kinematic" | "dynamic";
  mass: number;
  enabled: boolean;
  sensor: boolean;
  oneWay: boolean;
  /** A joint's or a query's type, or an area's effects. */
  detail: string;
  body: number;
  other: number;
  outlines: Outline[];
}

interface FrameNote {
  number: number;
  figures: Figure[];
  gone: number[];
  looks: (Outline & { name: string })[];
  probes: (number | null)[];
}

interface Poses {
  /** For each body's id, where its values start. */
  slots: Map<number, number>;
  values: Float32Array;
}

interface KeptFrame extends FrameNote, Poses {
  /** Frames of one epoch have the same figures. */
  epoch: number;
}

interface Actor {
  figure: Figure;
  /** The figures that hold its outlines. */
  parts: Figure[];
}

interface Cast {
  actors: Map<string, Actor>;
  joints: Figure[];
  areas: Figure[];
  queries: Figure[];
}

interface RunEvent {
  frame: number;
  type: string;
  a: string;
  b: string;
  numbers: number[];
  /** Of an action, a failure or a recorded call. */
  text: string;
  /** Only the expected run has it. */
  isExpected?: boolean;
}

interface PackedTrack {
  notes: string;
  poses: string;
  probes: string[];
}

interface Difference {
  frame: number;
  body: string;
  field: string;
  expected: number | null;
  actual: number | null;
}

interface Comparison {
  first: Difference | null;
  valuesFrame: number;
  compared: string[];
  eventDifference: string;
  /** Empty for an exact comparison. */
  tolerance: string;
}

interface PageData {
  scene: string;
  description: string;
  rate: number;
  unitsPerMeter: number;
  yDown: boolean;
  /** Least x and y, then greatest. */
  view: [number, number, number, number];
  eventNumbers: Record<string, string[]>;
  notices: string[];
  /** The names of the probes that are inputs. */
  inputs: string[];
  /** What the terminal said of this run. */
  report: string;
  /** The address of the page that lists all failures, if there is one. */
  index: string;
  follow: string;
  /** What `explore` reached. */
  map: { square: number; squares: Point[]; marks: { place: Point; text: string; isFailure: boolean }[] };
  actual: PackedTrack;
  expected?: PackedTrack;
  comparison?: Comparison;
}

interface Series {
  /** The name of a colour of the theme. */
  colour: string;
  frames: number[];
  values: number[];
}
