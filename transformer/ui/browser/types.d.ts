// The shapes that the modules share. See embed/requests.py and ui/blocks.py for where they come from.

/** Values of a link. A name that starts with "_" is kept with the page, but left out of the address. */
export type Values = Record<string, string>;
/** Changes to them: null removes a value. */
export type Changes = Record<string, string | null>;
export type Action = Record<string, unknown>;
export type Block = { kind: string; key?: string; [field: string]: any };

export interface ViewState {
  page: string;
  run: Values;
  params: Values;
}

export interface Response extends ViewState {
  top: Block;
  body: Block | null;
  credit: { model: string; sentence: string };
  notes: string[];
  prefetch: Action[];
  poll: { action: Action; after: number } | null;
}

export type Reply = { response: Response | null; prefetched: Response[]; error: string };
export type Request = { kind: "asset"; name: string } | (ViewState & ({ kind: "screen" | "prefetch"; actions: Action[] } | { kind: "file"; name: string }));
export interface Envelope {
  script_run: string;
  start: ViewState | null;
  app: { pages: string[]; secret: string; loaded: { id: string; model: string; text: string | null } | null } | null;
  page: string;
  params: Values;
  answers: number;
  reply: Reply | null;
}

export type Received = Reply & { file: Uint8Array<ArrayBuffer> };
export type Ask = (request: Request) => Promise<Received>;

/** It moves requests and replies, and nothing more. Only the app has a model dialog. */
export interface Carrier {
  ask: Ask;
  openDialog?: ((wanted: Values) => void) | null;
}

/** What a carrier does with a view. */
export interface View {
  attach(parent: HTMLElement, envelope: Envelope, isNewRun: boolean): void;
  attachBody(parent: HTMLElement, envelope: Envelope): void;
}

/** Where a view keeps its history: in the address bar, or on its own. */
export interface Navigator {
  first: ViewState;
  element?: HTMLElement;
  href(state: ViewState): string;
  /** The parameters that a page had when the visitor left it. */
  leftAt(page: string): Values;
  write(state: ViewState): void;
  push(state: ViewState): void;
  /** If Streamlit has changed the address: the move that follows it. */
  arrival(): ((from: ViewState) => ViewState) | null;
}

/** What a block can ask of the app. */
export interface App {
  /** Resolves to whether the server took them. */
  set(changes: Changes): Promise<boolean>;
  act(action: Action): void;
  go(page: string, changes?: Changes): void;
  href(page: string, changes?: Changes): string;
  /** Nothing, if the server declined; the page then says why. */
  fetch(file: string): Promise<Blob | undefined>;
  loadModel(wanted: Values): void;
  plotly(): Promise<any>;
  kinds: Record<string, (app: App, first: Block) => Drawn>;
  /** Or else the view is one part of somebody's page. */
  isWholePage: boolean;
  /** The actions to this view that have not been answered yet. */
  pending(key: string): Action[];
  /** Whether a change to this value has not been answered yet. */
  changing(name: string): boolean;
}

/** A block on the page: built once, then updated for each new screen. */
export interface Drawn {
  element: HTMLElement;
  update(block: Block): unknown;
}

declare global {
  /** See assets.py. */
  const FROM_PYTHON: { words: Record<string, Values>; glossary: Record<string, any>; runFields: string[]; style: string };
  interface Window {
    Plotly?: any;
  }
}

/** See ui/panel.py. */
export interface Axis {
  name: string;
  indices: number[];
  total: number;
  labels?: string[] | null;
  dimension?: number | null;
  link?: string;
  keys?: number[] | null;
}

export interface Panel {
  title: string;
  values: string | Float32Array;
  rows: Axis;
  columns: Axis;
  scale: string;
  index: number[];
  role?: string;
  caption?: string;
  name?: string;
  selects?: string;
  result?: boolean;
  below?: boolean;
  attention?: boolean;
  limit?: number | null;
  power?: number;
  words?: string[][] | null;
  groups?: string;
  flags?: Record<string, string | Uint8Array>;
}

export interface Grid {
  rows: number;
  columns: number;
  cellWidth: number;
  cellHeight: number;
}

/** The size of a cell, the room for row labels, and how much of the cells shows before they scroll. */
export interface Size {
  cellWidth: number;
  cellHeight: number;
  left: number;
  shownWidth: number;
  shownHeight: number;
}

export type Pick = (name: string, index: number[]) => void;
export type Table = (string | number)[][];

/** One opened head: its labels, the rows and columns that are shown, and its weights. */
export interface HeadMap {
  queries: string[];
  keys: string[];
  rows: number[];
  columns: number[];
  weight(query: number, key: number): number;
}
