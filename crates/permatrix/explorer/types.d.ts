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
  effect: "grants" | "pods" | "paths" | "names" | "other";
  choices: Choice[];
  /** For each choice, how unwelcome a change to it is. */
  costs: number[];
  /** The nodes test dimensions in this order. */
  rank: number;
  /** Set if the question is whether the list at `path` has an item. `of` lacks items that were passed. */
  member?: { item: Json; of: Json[]; lacksItems: boolean };
}

interface Holder {
  kind: string;
  namespace: string | null;
  name: string;
  /** The namespace in which the permissions apply. */
  scope: string | null;
}

interface Target {
  /** Null for a URL. */
  group: string | null;
  target: string;
}

interface Action extends Target {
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
  /** A guard is a test, a loop or an include around the rule. `else` is one whose else has the rule. */
  part: "rule" | "guard" | "else";
}

/** Indices into the tables. */
interface Permission {
  holder: number;
  action: number;
}

/** A permission under its usual names. */
interface Grant extends Permission {
  condition: number;
  rules: number[];
}

interface Failure {
  when: number;
  /** The failing line, then each include that led to it. */
  places: string[];
  /** The message is those that hold. */
  parts: { when: number; text: string }[];
  /** The message is only that of the simplest values that fail here. */
  isExample: boolean;
}

/** Parts of `helm template`, quoted for a shell. */
interface Command {
  chart: string;
  files: string[];
  flags: string[];
  /** Values were passed in a way that the page does not repeat. */
  lacksValues: boolean;
}

interface Caveat {
  when: number;
  place: string | null;
  text: string;
}

/** Where something possibly holds, and where it surely does. */
interface Bounds {
  when: number;
  surely: number;
}

interface Condition extends Bounds {
  whenText: string;
  /** Whether the text says the same as the nodes. */
  isWordedExactly: boolean;
  byDefault: boolean;
  exact: boolean;
}

/** A control of the Pod Security Standards. */
interface PodControl {
  title: string;
  why: string;
  level: "baseline" | "restricted";
  severity: Severity | null;
}

// In workloads and paths, `condition` and `lines` are indices into `grounds`.

interface Breach {
  control: string;
  condition: number;
  details: { text: string; when: number; lines: number[] }[];
}

/** A borrowed account. */
interface Loan {
  account: string;
  reason: string;
  hasOtherNames: boolean;
  condition: number;
  lines: number[];
}

interface Workload {
  kind: string;
  namespace: string;
  name: string;
  condition: number;
  lines: number[];
  /** Where it breaks the baseline standard. */
  privileged: Bounds;
  /** Where it breaks either standard. */
  unrestricted: Bounds;
  breaches: Breach[];
  borrowed: Loan[];
}

type PathTarget = "cluster-admin" | "node" | "all-secrets";

interface PathStep {
  from: string;
  to: string;
  by: string;
  text: string;
  lines: number[];
}

interface EscalationPath {
  subject: string;
  target: PathTarget;
  /** The targets of the paths that were folded into it. */
  also: PathTarget[];
  steps: number[];
  condition: number;
  /** Whether a real render showed it. */
  isConfirmed: boolean;
}

interface Report {
  /** In the order in which their values apply. */
  dimensions: Dimension[];
  start: Configuration;
  nodes: (boolean | { dimension: number; next: number[] })[];
  tables: {
    holders: Holder[];
    actions: Action[];
    conditions: Condition[];
    lines: Line[];
    rules: { lines: number[]; when: number }[];
    grants: Grant[];
    cells: [action: number, grant: number][];
    bundles: { holder: number; when: number; surely: number; cells: number[] }[];
  };
  risks: Record<string, { title: string; why: string }>;
  /** Those of Kubernetes itself, by group. */
  resources: Record<string, string[]>;
  isFiltered: boolean;
  /** Null for plain manifests. */
  command: Command | null;
  failures: Failure[];
  /** Real renders that failed though no failure holds. Other values may or may not avert them. */
  failedRenders: { when: number; text: string }[];
  outsideRoles: { when: number; place: string; role: string; holder: Holder }[];
  openInputs: Omit<Caveat, "when">[];
  undecided: Caveat[];
  unread: Omit<Caveat, "when">[];
  /** Null if the page is filtered by verb or resource. */
  pods: {
    workloads: Workload[];
    controls: Record<string, PodControl>;
    openInputs: Omit<Caveat, "when">[];
    undecided: (Omit<Caveat, "when"> & { whenText: string })[];
  } | null;
  escalation: {
    paths: EscalationPath[];
    steps: PathStep[];
    /** Further chains between these are left out. */
    cutShort: { subject: string; target: PathTarget }[];
  };
  grounds: { conditions: Condition[]; lines: Line[] };
}

/** How something stands with the present values, compared with those before. */
interface Standing {
  exact: boolean;
  state: "held" | "appeared" | "vanished" | "possible";
}

/** A workload, a privilege or a path, as the page shows it. */
interface Finding {
  /** What the address calls it. */
  name: string;
  title: string;
  owner: string;
  /** What the filter finds it by, besides its name. */
  keywords: string;
  remarks: string[];
  severity: Severity | null;
  condition: number;
  /** All that must be off for it to count as off. */
  alike(configuration: Configuration): { condition: number }[];
  figures(configuration: Configuration): HTMLElement[];
}

interface Privilege extends Finding {
  details: Breach["details"];
  /** All are but those that break only the restricted standard. */
  isGrave: boolean;
}

interface PathFinding extends Finding {
  path: EscalationPath;
  steps: PathStep[];
}

type View = "permissions" | "workloads" | "paths";

/** One permission in one configuration. */
interface Cell extends Permission, Standing {
  grants: number[];
}

type Cells = Map<number, Cell>;

/** That a condition holds, or that it does not. */
interface Wish {
  when: number;
  is: boolean;
}

type Outcome = Configuration | "impossible" | "gave up";

/** What the address holds. */
interface State {
  configuration: Configuration;
  /** The last configuration before this one that rendered. */
  before: Configuration;
  /** The address's settings that this page has no choice for. */
  unknown: string[];
  view: View;
  search: string;
  findValue: string;
  selected: string;
  onlyChanges: boolean;
  onlyRisks: boolean;
  showPossible: boolean;
  asCommand: boolean;
  /** Which pane a narrow window shows. */
  onValues: boolean;
}
