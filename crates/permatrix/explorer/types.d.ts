// The page's data, as src/commands/analyze/explorer writes it. A `when` is an index into `nodes`.

type Json = null | boolean | number | string | Json[] | JsonMap;
interface JsonMap {
  [key: string]: Json;
}

/** The index of a choice for each dimension. */
type Configuration = number[];
type Severity = "low" | "medium" | "high" | "critical";

interface Choice {
  label: string;
  value?: Json;
  placeholder?: boolean;
  /** Helm's flags for what is not a value, quoted for a shell. */
  flags?: string;
}

interface Dimension {
  name: string;
  path: string[] | null;
  effect: "grants" | "names" | "other";
  choices: Choice[];
  /** Set if the question is whether the list at `path` has an item. */
  member?: { item: Json; of: Json[] };
}

interface Holder {
  kind: string;
  namespace: string | null;
  name: string;
  /** The namespace in which the permissions apply. */
  scope: string | null;
}

interface Action {
  /** Null for a URL. */
  group: string | null;
  target: string;
  name: string | null;
  verb: string;
  /** A role of Kubernetes' own. */
  via: string | null;
  /** The worst first. */
  risks: [string, Severity][];
}

interface Line {
  file: string;
  line: number;
  text: string;
  isGuard: boolean;
}

interface Caveat {
  when: number;
  place: string | null;
  text: string;
}

interface Report {
  /** In the order in which their values apply. */
  dimensions: Dimension[];
  start: Configuration;
  nodes: (boolean | { dimension: number; next: number[] })[];
  tables: {
    holders: Holder[];
    actions: Action[];
    conditions: { whenText: string; byDefault: boolean; exact: boolean }[];
    lines: Line[];
    /** The permissions under their usual names. */
    grants: { holder: number; action: number; condition: number; lines: number[] }[];
    cells: [action: number, grant: number][];
    bundles: { holder: number; when: number; surely: number; cells: number[] }[];
  };
  risks: Record<string, { title: string; why: string }>;
  failures: Caveat[];
  openInputs: Omit<Caveat, "when">[];
  undecided: Caveat[];
}

/** One permission in one configuration. */
interface Cell {
  holder: number;
  action: number;
  grants: number[];
  exact: boolean;
  state: "held" | "appeared" | "vanished" | "possible";
}

type Cells = Map<number, Cell>;
