// What html.cpp and page_track.cpp put in a page, and the shapes that the viewer makes of it.

type Point = [number, number];

interface Outline {
  form: "polygon" | "round" | "line" | "plane";
  points: Point[];
  radius: number;
}

interface Entity {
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
  hasEvents: boolean;
  entities: Entity[];
  gone: number[];
  queryOutlines: (Outline & { name: string })[];
  probes: (number | null)[];
}

interface Poses {
  /** For each body's id, where its values start. */
  slots: Map<number, number>;
  values: Float32Array;
}

interface KeptFrame extends FrameNote, Poses {
  /** Frames of one revision have the same entities. */
  revision: number;
}

interface BodyWithParts {
  entity: Entity;
  /** The entities that hold its outlines. */
  parts: Entity[];
}

interface SceneContents {
  bodies: Map<string, BodyWithParts>;
  joints: Entity[];
  areas: Entity[];
  queries: Entity[];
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

/** What `explore` found. */
interface ReachMap {
  square: number;
  squares: Point[];
  /** The squares of soft locks. */
  trapped: Point[];
  rock: Point[][];
  passed: boolean;
  marks: { place: Point; label: string; kind: "good" | "bad" | "neutral" }[];
  /** The first has no track, since it is the page's own run. None if the page is no map. */
  routes: { label: string; track?: PackedTrack }[];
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
  hasBroken: boolean;
  /** The names of the probes that are inputs. */
  inputs: string[];
  /** What the terminal said of this run. */
  report: string;
  /** The address of the page that lists all failures, if there is one. */
  index: string;
  follow: string;
  map: ReachMap;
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
