type Point = [number, number];
type Polygon = Point[];
/** Left, top, right and bottom. */
type Box = [number, number, number, number];

interface Pose {
  time: number;
  polygon: Polygon;
}

/** A region, from its first frame to its last. */
interface Thing {
  label: string;
  note?: string;
  /** Empty for the usual one. */
  fill: string;
  first: number;
  last: number;
  keyframes: Pose[];
}

interface Item extends Thing {
  key: string;
  number: number;
  isVisible: boolean;
  /** The person added it. */
  isOwn: boolean;
}

/** What the person has changed about one region. */
interface Edit {
  /** It then stays, whatever is looked for. */
  thing?: Thing;
  isOwn?: boolean;
  isVisible?: boolean;
  fill?: string;
  /** It stands in until the search for this word finds the same place. */
  word?: string;
}

/** One file with all that the person has decided about it. It is never changed in place. */
interface Doc {
  source: Source;
  kinds: string[];
  words: string[];
  /** Labels that are left visible. */
  off: string[];
  fill: string;
  mute: boolean;
  edits: Record<string, Edit>;
}

/** A file, and what the server has said of it. Undo leaves this alone. */
interface Source {
  id: number;
  name: string;
  file?: Blob;
  /** For a file that `unsee review` was given. */
  local?: { number: number; path: string; target: string };
  password: string;
  frame: number;
  answers: Map<string, Answer>;
  /** The plans that were last asked for, and last downloaded or saved. */
  requested?: string;
  delivered?: string;
  /** A result of it has been on the screen. */
  wasSeen?: boolean;
}

interface Answer {
  // biome-ignore lint/suspicious/noExplicitAny: each step has its own
  value?: any;
  error?: string;
  url?: string;
  share?: number;
  /** While it is awaited. */
  controller?: AbortController;
}

interface Info {
  form: "picture" | "animation" | "pdf" | "clip";
  sizes: Point[];
  /** As saved regions give it. */
  size: Point;
  times: number[];
}

interface Finding {
  kind: string;
  place: string;
  frame: number | null;
  polygon: Polygon | null;
}

interface Check {
  findings: Finding[];
  warnings: Finding[];
  failure: string;
  sought: string[];
  missing: Record<string, string>;
}

interface Settings {
  available: Record<string, string>;
  kinds: string[];
  more: string[];
  left: string[];
  fills: string[];
  fill: string;
  canRead: boolean;
  mostBytes: number;
  files: { path: string; target: string }[];
}

/** All that is shown of one file, worked out afresh from its `Doc`. */
interface Review {
  doc: Doc;
  source: Source;
  info?: Info;
  items: Item[];
  /** Every search has answered. */
  isSearched: boolean;
  /** As text: all that decides the output. */
  plan: string;
  saved: string;
  /** Its output takes long, and is made only on request. */
  isSlow: boolean;
  result?: Blob;
  check?: Check;
  error?: string;
}

type Tool = "select" | "box" | "brush" | "word";
