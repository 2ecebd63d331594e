// `npm run build` writes this file from the types in each protocol.py and in embed/requests.py.

export type Protocol =
  | Action
  | AppSettings
  | AssetRequest
  | Attention
  | AttentionKind
  | Axis
  | Band
  | Bar
  | Bars
  | Begin
  | Block
  | Box
  | BoxAttention
  | Button
  | ByHand
  | Chapter
  | Chart
  | Checkbox
  | Checklist
  | Chips
  | ChooseHead
  | ChooseModel
  | ChooseWritten
  | CodeListing
  | Contents
  | Credit
  | DiagramBox
  | DiagramColumn
  | DialogRequest
  | EditCell
  | Enter
  | Envelope
  | Fed
  | Field
  | Figure
  | FileRequest
  | FitTables
  | Flow
  | Forget
  | GoBack
  | Group
  | Guess
  | HandIn
  | HeadBand
  | HeadLines
  | HeadWeights
  | Heading
  | HideEnds
  | Jump
  | Lane
  | Link
  | LoadedModel
  | MapEntry
  | MapLayout
  | MergeRow
  | MergeWords
  | Merges
  | Message
  | Move
  | NormSide
  | Norms
  | Nudge
  | NumberBox
  | Offers
  | Onward
  | OpenHead
  | Output
  | OutputPiece
  | PackedPanel
  | Panels
  | PasteCells
  | PatchedImage
  | PickCell
  | PickFinding
  | PickRow
  | Picture
  | Poll
  | Popover
  | Progress
  | QrCodeRequest
  | Reading
  | ReadingEntry
  | Refusals
  | RenameToken
  | Reply
  | ResizeFeatures
  | ResizeSentence
  | Response
  | SavedCell
  | SavedReading
  | SavedScreen
  | SavedTour
  | Scene
  | Schedule
  | ScreenRequest
  | Seek
  | Select
  | Selection
  | SharedLink
  | Sibling
  | Slider
  | Source
  | Stops
  | Strips
  | Tabs
  | Teach
  | Text
  | TextTable
  | Textbox
  | Thumbnails
  | Toggle
  | ToggleWhole
  | TokenName
  | TokenRow
  | TypedTable
  | ViewState
  | Walkthrough
  | Whole
  | Working
  | WrittenLine
  | WrittenNumber;
export type Action =
  | ChooseHead
  | ChooseModel
  | ChooseWritten
  | EditCell
  | Enter
  | FitTables
  | Forget
  | GoBack
  | HideEnds
  | Jump
  | MergeWords
  | Move
  | Nudge
  | OpenHead
  | PasteCells
  | PickCell
  | PickFinding
  | PickRow
  | RenameToken
  | ResizeFeatures
  | ResizeSentence
  | Seek
  | Teach
  | Toggle
  | ToggleWhole;
export type Block =
  | Attention
  | Bars
  | Begin
  | Button
  | ByHand
  | Chart
  | Checkbox
  | Checklist
  | Chips
  | CodeListing
  | Contents
  | Flow
  | Group
  | HandIn
  | Heading
  | Link
  | Merges
  | Norms
  | NumberBox
  | Output
  | Panels
  | Popover
  | Progress
  | Schedule
  | Select
  | SharedLink
  | Slider
  | Stops
  | Tabs
  | Text
  | TextTable
  | Textbox
  | TokenRow
  | Walkthrough
  | Whole
  | Working;

/**
 * What is None stays as it is.
 */
export interface ChooseHead {
  do: "choose_head";
  layer?: number | null;
  head?: number | null;
  to?: string;
}
export interface ChooseModel {
  do: "choose_model";
  model: string;
  text?: string | null;
  to?: string;
}
export interface ChooseWritten {
  do: "choose_written";
  position: number;
  to?: string;
}
export interface EditCell {
  do: "edit_cell";
  row: number;
  column: number;
  text: string;
  table?: string;
  to?: string;
}
/**
 * From a control that `acts`.
 */
export interface Enter {
  do: "enter";
  value: string;
  to?: string;
}
/**
 * Fills the tables up until their sizes agree.
 */
export interface FitTables {
  do: "fit_tables";
  to?: string;
}
/**
 * Takes back every training step.
 */
export interface Forget {
  do: "forget";
  to?: string;
}
/**
 * Along the operands that were followed.
 */
export interface GoBack {
  do: "go_back";
  to?: string;
}
export interface HideEnds {
  do: "hide_ends";
  hide: boolean;
  to?: string;
}
export interface Jump {
  do: "jump";
  step: string;
  to?: string;
}
/**
 * Only in a saved file, which has the words at hand. The app sets the link's value.
 */
export interface MergeWords {
  do: "merge_words";
  by_words: boolean;
  to?: string;
}
export interface Move {
  do: "move";
  by: number;
  to?: string;
}
/**
 * It says only that the time has come: to do the next piece of a long job, or to mark an answer.
 */
export interface Nudge {
  do: "nudge";
  to?: string;
}
export interface OpenHead {
  do: "open_head";
  kind: string;
  layer: number;
  head: number;
  to?: string;
}
export interface PasteCells {
  do: "paste_cells";
  row: number;
  column: number;
  text: string;
  table?: string;
  to?: string;
}
export interface PickCell {
  do: "pick_cell";
  name: string;
  /**
   * @maxItems 8
   */
  index: number[];
  history?: boolean;
  to?: string;
}
export interface PickFinding {
  do: "pick_finding";
  finding: number;
  to?: string;
}
export interface PickRow {
  do: "pick_row";
  token: number;
  to?: string;
}
export interface RenameToken {
  do: "rename_token";
  token: number;
  text: string;
  table?: string;
  to?: string;
}
export interface ResizeFeatures {
  do: "resize_features";
  more: boolean;
  to?: string;
}
/**
 * By one token. A sentence after the last is a new one.
 */
export interface ResizeSentence {
  do: "resize_sentence";
  sentence: number;
  more: boolean;
  to?: string;
}
export interface Seek {
  do: "seek";
  position: number;
  to?: string;
}
/**
 * One training step.
 */
export interface Teach {
  do: "teach";
  to?: string;
}
export interface Toggle {
  do: "toggle";
  setting: "code" | "columns" | "touring";
  to?: string;
}
/**
 * Writes long sums out, or shortens them again.
 */
export interface ToggleWhole {
  do: "toggle_whole";
  to?: string;
}
/**
 * For the view whose state is the address.
 */
export interface AppSettings {
  pages: string[];
  secret: string;
  loaded: LoadedModel | null;
}
/**
 * One that the host has just opened, with the sentence of an example.
 */
export interface LoadedModel {
  id: string;
  model: string;
  text: string | null;
}
export interface AssetRequest {
  kind: "asset";
  name: "glass.js" | "plotly.js";
}
export interface Attention {
  kind: "attention";
  kinds: AttentionKind[];
  heads: {
    [k: string]: {
      [k: string]: string;
    };
  };
  selection: Selection;
  working: Working | null;
  run: string;
  reveal: boolean;
  doubts: string[];
  image: PatchedImage | null;
  key: string;
}
/**
 * Its `tokens`, and its `words` if they differ, are two layouts each: with start and end tokens, and without.
 */
export interface AttentionKind {
  kind: string;
  layers: number;
  heads: number;
  queries: string[];
  keys: string[];
  has_pieces: boolean;
  tokens: MapLayout[];
  words: MapLayout[] | null;
  watched: boolean;
}
export interface MapLayout {
  rows: MapEntry[];
  columns: MapEntry[];
  thumbnails: Thumbnails;
}
export interface MapEntry {
  label: string;
  tokens: number[];
}
export interface Thumbnails {
  height: number;
  width: number;
  pixels: string;
}
export interface Selection {
  kind: string;
  layer: number;
  head: number;
  token: number;
  hide: boolean;
  by_words: boolean;
  name: string;
  index: number[] | null;
}
export interface Working {
  kind: "working";
  key: string;
  lines: WrittenLine[];
  whole: boolean;
}
export interface WrittenLine {
  subject: string;
  pieces: (string | WrittenNumber)[];
  value: string;
  long: boolean;
  leads?: {
    [k: string]: string | null;
  } | null;
}
/**
 * An operand, which leads to its own cell; or the `rest` of a long sum.
 */
export interface WrittenNumber {
  text: string;
  name?: string;
  index?: number[];
  role?: string;
  token?: string;
  rest?: boolean;
}
/**
 * Its patches are the last keys, row by row.
 */
export interface PatchedImage {
  url: string;
  rows: number;
  columns: number;
  has_queries: boolean;
}
export interface Axis {
  name: string;
  indices: number[];
  total: number;
  labels: string[] | null;
  dimension: number | null;
  link: string;
  keys: number[] | null;
}
export interface Band {
  stack: string;
  job: string;
  tokens: string[];
  first: number;
  total: number;
  layer: number;
  layers: number;
  boxes: Box[];
}
export interface Box {
  name: string;
  kind: string;
  sublayer: string;
  title: string;
  note: string;
  is_off: boolean;
  strips: Strips[];
  attention: BoxAttention | null;
}
/**
 * Some features of one step, for each lane.
 */
export interface Strips {
  step: string;
  symbol: string;
  caption: string;
  role: string;
  sign: string;
  values: string;
  rows: "lanes" | "shared" | "source";
  features: number[];
  extent: string;
  limit: number;
  head: number | null;
  own_features: number[] | null;
}
export interface BoxAttention {
  step: string;
  is_cross: boolean;
  head: number;
  heads: HeadWeights[];
}
export interface HeadWeights {
  head: number;
  values: string;
}
export interface Bar {
  label: string;
  values: number[];
  sets: {
    [k: string]: string | null;
  } | null;
  picked: boolean;
  token: number;
  chosen: boolean;
}
export interface Bars {
  kind: "bars";
  key: string;
  title: string;
  series: string[];
  bars: Bar[];
  limit: number | null;
  signed: boolean;
}
export interface Begin {
  kind: "begin";
  chapters: Chapter[];
  cleared: {
    [k: string]: string | null;
  };
  onward: Onward | null;
  short: Onward;
  key: string;
}
export interface Chapter {
  label: string;
  title: string;
  stops: string[];
}
export interface Onward {
  stop: string;
  label: string;
}
/**
 * It sets values of the link, sends an action, saves a file, or opens the model dialog.
 */
export interface Button {
  kind: "button";
  label: string;
  sets: {
    [k: string]: string | null;
  } | null;
  action: Action | null;
  file: string;
  load_model: DialogRequest | null;
  primary: boolean;
  disabled: boolean;
  hint: string;
}
/**
 * Opens the model dialog. A button for one example names that example's model and sentence.
 */
export interface DialogRequest {
  model: string | null;
  text: string | null;
}
export interface ByHand {
  kind: "by_hand";
  key: string;
  tables: {
    [k: string]: TypedTable;
  };
  note: string;
  problem: string;
  remedy: string;
  bands: HeadBand[];
  arithmetic: WrittenLine[];
  explanation: string;
}
export interface TypedTable {
  title: string;
  caption: string;
  role: string;
  band: number;
  texts: string[][];
  labels: (string | TokenName)[][];
  wrong: number[][];
}
/**
 * A table's label that can be typed.
 */
export interface TokenName {
  text: string;
  wrong: boolean;
}
/**
 * Two rows of matrices.
 */
export interface HeadBand {
  first: PackedPanel[];
  second: PackedPanel[];
  lines: HeadLines | null;
}
/**
 * A `Panel`, as it is sent.
 */
export interface PackedPanel {
  title: string;
  values: string;
  rows: Axis;
  columns: Axis;
  scale: "mask" | "plain" | "signed" | "weights";
  role: string;
  caption: string;
  name: string;
  index: number[];
  result: boolean;
  below: boolean;
  limit: number | null;
  flags: {
    [k: string]: string;
  };
  attention: boolean;
  words: string[][] | null;
  power: number;
  selects: string;
}
export interface HeadLines {
  queries: string[];
  tokens: string[];
  weights: number[][];
  query: number;
  finding: string;
}
export interface Chart {
  kind: "chart";
  key: string;
  figure: Figure;
  table: (string | number | null)[][];
  narrowest: number;
}
export interface Figure {
  data: any[];
  layout: any;
}
export interface Checkbox {
  kind: "checkbox";
  key: string;
  label: string;
  value: string;
  clears: string[];
  bare: boolean;
  acts: boolean;
  disabled: boolean;
}
export interface Checklist {
  kind: "checklist";
  key: string;
  label: string;
  value: string;
  clears: string[];
  bare: boolean;
  acts: boolean;
  disabled: boolean;
  options: [string, string][];
  locked: string[];
}
export interface Chips {
  kind: "chips";
  key: string;
  title: string;
  labels: string[];
  position: number;
}
export interface CodeListing {
  kind: "code_listing";
  key: string;
  title: string;
  lines: string[];
}
export interface Contents {
  kind: "contents";
  chapters: Chapter[];
  cleared: {
    [k: string]: string | null;
  };
  key: string;
}
export interface Flow {
  kind: "flow";
  picture: Picture;
  page: string;
  params: {
    [k: string]: string;
  };
  working: Working;
  learned: string[];
  key: string;
}
export interface Picture {
  bands: Band[];
  guesses: Guess[];
  guesses_title: string;
  featured: number;
  opened: string;
  spotlight: string;
  caption: string;
  cell: [string, number[]] | null;
  token: [string, number] | null;
  head: number | null;
  heads: number;
  width: number;
  can_play: boolean;
}
/**
 * The likeliest outputs of one lane.
 */
export interface Guess {
  tokens: number[];
  labels: string[];
  probabilities: number[];
  taken: number;
  is_given: boolean;
}
export interface Group {
  kind: "group";
  children: Block[];
  style: string;
  key: string;
  widths: number[];
}
/**
 * It needs no data: the browser keeps the answers.
 */
export interface HandIn {
  kind: "hand_in";
  key: string;
}
export interface Heading {
  kind: "heading";
  text: string;
}
/**
 * To another page, with these values in place of those that it was left with.
 */
export interface Link {
  kind: "link";
  label: string;
  page: string;
  values: {
    [k: string]: string | null;
  };
}
export interface Merges {
  kind: "merges";
  key: string;
  rows: MergeRow[];
}
export interface MergeRow {
  title: string;
  labels: string[];
  spans: number[];
  joined: number | null;
}
export interface Norms {
  kind: "norms";
  key: string;
  texts: string[][];
  lengths: number[];
  wrong: [number, number][];
  problem: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  cell: [number, number];
  sides: NormSide[];
}
/**
 * One norm's result.
 */
export interface NormSide {
  norm: string;
  title: string;
  colour: string;
  span: "feature" | "sentence" | "token";
  counts_padding: boolean;
  is_running: boolean;
  symbols: string[];
  statistics: number[][];
  outputs: number[][];
  moved: [number, number][] | null;
}
export interface NumberBox {
  kind: "number";
  key: string;
  label: string;
  value: string;
  clears: string[];
  bare: boolean;
  acts: boolean;
  disabled: boolean;
  low: number;
  high: number;
}
/**
 * A model's output, with what it is in front and a remark behind.
 */
export interface Output {
  kind: "output";
  label: string;
  pieces: OutputPiece[];
  remark: string;
  key: string;
}
export interface OutputPiece {
  text: string;
  hint?: string;
  page?: string;
  values?: {
    [k: string]: string | null;
  } | null;
}
/**
 * Matrices, and the signs between them. A click on one with a name puts name and cell into the link, as "why".
 */
export interface Panels {
  kind: "panels";
  key: string;
  panels: (PackedPanel | string)[];
  height: number;
}
export interface Popover {
  kind: "popover";
  key: string;
  label: string;
  children: Block[];
  menu: boolean;
  marked: boolean;
}
export interface Progress {
  kind: "progress";
  done: number;
  total: number;
  label: string;
}
export interface Schedule {
  kind: "schedule";
  key: string;
  labels: string[];
  rows: Lane[];
}
export interface Lane {
  name: string;
  ticks: number[];
}
export interface Select {
  kind: "select";
  key: string;
  label: string;
  value: string;
  clears: string[];
  bare: boolean;
  acts: boolean;
  disabled: boolean;
  options: [string, string][];
}
/**
 * The link to the current view, and its QR code. Only the browser knows the address, so this holds no data.
 */
export interface SharedLink {
  kind: "shared_link";
}
export interface Slider {
  kind: "slider";
  key: string;
  label: string;
  value: string;
  clears: string[];
  bare: boolean;
  acts: boolean;
  disabled: boolean;
  stops: string[];
}
export interface Stops {
  kind: "stops";
  key: string;
  stops: [string, string][];
  chapters: Chapter[];
  stop: string;
  previous: string;
  onward: Onward | null;
  leads: boolean;
  cleared: {
    [k: string]: string | null;
  };
}
export interface Tabs {
  kind: "tabs";
  key: string;
  label: string;
  value: string;
  clears: string[];
  bare: boolean;
  acts: boolean;
  disabled: boolean;
  options: [string, string][];
}
export interface Text {
  kind: "text";
  text: string;
  style: "" | "aside" | "lead" | "notice" | "problem" | "right";
}
export interface TextTable {
  kind: "table";
  header: string[];
  rows: (string | Link[])[][];
  marked: number | null;
}
export interface Textbox {
  kind: "textbox";
  key: string;
  label: string;
  value: string;
  clears: string[];
  bare: boolean;
  acts: boolean;
  disabled: boolean;
  placeholder: string;
  lines: number;
}
export interface TokenRow {
  kind: "token_row";
  key: string;
  title: string;
  labels: string[];
  ids: number[];
}
export interface Walkthrough {
  kind: "walkthrough";
  key: string;
  scene: Scene;
  offers: Offers;
  step: string;
  whereabouts: string;
  attempt: string;
  experiment: Link | null;
  diagram: DiagramColumn[];
  siblings: Sibling[];
  route: string[];
  position: number;
  at_end: boolean;
  layer: number;
  layers: number;
  head: number;
  heads: number;
  touring: boolean;
  columns: boolean;
  code: boolean;
  whole: boolean;
  back: string;
  pencil: boolean;
  onward: Link | null;
  backward: boolean;
  guided: boolean;
  taught_at: {
    [k: string]: Link;
  };
}
/**
 * Everything that is shown about one step.
 */
export interface Scene {
  title: string;
  text: string;
  panels: (PackedPanel | string)[];
  turns: boolean;
  reads_head: boolean;
  formula: [string, string][];
  source: Source | null;
  quote: string;
  arithmetic: WrittenLine[];
  note: string;
  reading: Reading | null;
  fed: Fed | null;
  candidates: Bars | null;
}
export interface Source {
  file: string;
  line: number;
  code: string;
}
/**
 * One readable thing beside a step's picture.
 */
export interface Reading {
  text: string;
  entries: ReadingEntry[];
}
export interface ReadingEntry {
  label: string;
  value: number | null;
  action: Action;
  picked: boolean;
}
/**
 * The decoder's input up to one position, and the token that came of it.
 */
export interface Fed {
  labels: string[];
  position: number;
  next: string;
}
/**
 * Which controls change this screen.
 */
export interface Offers {
  layer: boolean;
  head: boolean;
  notation: boolean;
}
export interface DiagramColumn {
  title: string;
  layer: string;
  boxes: DiagramBox[];
}
export interface DiagramBox {
  kind: string;
  label: string;
  steps: string[];
  layered: boolean;
  on: boolean;
}
/**
 * A step of the current box.
 */
export interface Sibling {
  step: string;
  label: string;
  role: string;
}
export interface Whole {
  kind: "whole";
  key: string;
  titles: string[];
  keys: string[];
  queries: string[];
  weights: string;
  among_keys: string | null;
  query: number;
  picked_key: number;
}
/**
 * Whose numbers these are, for a title.
 */
export interface Credit {
  model: string;
  sentence: string;
}
/**
 * To the browser. A view has either a `start` or an `app`. With neither, it comes from a page of the app.
 */
export interface Envelope {
  script_run: string;
  key: string;
  start: ViewState | null;
  app: AppSettings | null;
  page: string;
  params: {
    [k: string]: string;
  };
  answers: number;
  reply: Reply | null;
}
/**
 * What a link holds. A screen is made from it alone, so any server can answer any request.
 */
export interface ViewState {
  page: string;
  run: {
    [k: string]: string;
  };
  params: {
    [k: string]: string;
  };
}
/**
 * It answers one request. The bytes of a file travel beside it.
 */
export interface Reply {
  response: Response | null;
  error: string;
}
export interface Response {
  page: string;
  run: {
    [k: string]: string;
  };
  params: {
    [k: string]: string;
  };
  top: Block;
  body: Block | null;
  credit: Credit;
  notes: string[];
  prefetch: Action | null;
  poll: Poll | null;
}
export interface Poll {
  action: Action;
  after: number;
}
/**
 * A control. It sets the value of the link that its key names.
 */
export interface Field {
  kind: "field";
  key: string;
  label: string;
  value: string;
  clears: string[];
  bare: boolean;
  acts: boolean;
  disabled: boolean;
}
export interface FileRequest {
  kind: "file";
  page: string;
  run: {
    [k: string]: string;
  };
  params: {
    [k: string]: string;
  };
  name:
    | "attention.html"
    | "tour.html"
    | "trace.safetensors"
    | "weights.json"
    | "write_it_yourself.ipynb"
    | "write_it_yourself.zh.ipynb";
}
/**
 * From the browser.
 */
export interface Message {
  id: number;
  request: string;
  language: "en" | "zh";
  token: string;
}
export interface QrCodeRequest {
  kind: "qr_code";
  link: string;
}
/**
 * What the file says of a click that it cannot answer.
 */
export interface Refusals {
  not_in_file: string;
  no_arithmetic: string;
  parameter: string;
}
export interface SavedCell {
  lines: [string, string, (string | [string, string, string, number[]])[]][];
  note?: string;
}
export interface SavedReading {
  reading: Reading;
  findings: {
    [k: string]: [string, string, (string | [string, string, string, number[]])[]][];
  };
}
export interface SavedScreen {
  step: string;
  layer: number | null;
  head: number | null;
  written: number | null;
  attention: string;
  notations: Walkthrough[];
  opens_on: number[];
  likeliest: number[][];
  cells: {
    [k: string]: SavedCell;
  };
  readings: {
    [k: string]: SavedReading;
  };
}
export interface SavedTour {
  screens: SavedScreen[];
  stops: number[];
  colours: {
    [k: string]: string;
  };
  parameters: string[];
  credit: Credit;
  pencil: boolean;
  words: Refusals;
}
export interface ScreenRequest {
  kind: "screen";
  /**
   * @maxItems 64
   */
  actions: (
    | Nudge
    | Enter
    | ChooseModel
    | Teach
    | Forget
    | PickCell
    | ToggleWhole
    | EditCell
    | PasteCells
    | RenameToken
    | ResizeSentence
    | ResizeFeatures
    | OpenHead
    | PickRow
    | HideEnds
    | MergeWords
    | FitTables
    | Move
    | Seek
    | Jump
    | GoBack
    | PickFinding
    | ChooseHead
    | ChooseWritten
    | Toggle
  )[];
  page: string;
  run: {
    [k: string]: string;
  };
  params: {
    [k: string]: string;
  };
}
