// The shapes that the modules share. See views/screen.py and views/blocks.py for where they come from.

/** Values of a link. A name that starts with "_" is kept with the page, but left out of the address. */
export type Values = Record<string, string>;
/** Changes to them: null removes a value. */
export type Changes = Record<string, string | null>;
export type Action = Record<string, unknown>;
export type Block = { kind: string; key?: string; [field: string]: any };

/** Where the visitor is. It is all that the server is told, and all that a history entry holds. */
export interface Spot {
  page: string;
  run: Values;
  place: Values;
}

export interface Answer extends Spot {
  title: string;
  credit: { model: string; sentence: string };
  notes: string[];
  screen: Block[];
  ahead: Action[];
  later: { action: Action; after: number } | null;
}

/** What a block can ask of the app. */
export interface App {
  /** Resolves to whether the server took them. */
  set(changes: Changes): Promise<boolean>;
  act(action: Action): void;
  go(page: string, changes?: Changes): void;
  href(page: string, changes?: Changes): string;
  /** Nothing, if the server declined; the page then says why. */
  fetch(file: string): Promise<Response | undefined>;
  bring(wish: Values): void;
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
  interface Window {
    Plotly?: any;
    glassPlotly?: Promise<any>;
    glassApp?: Promise<(parent: HTMLElement, brought: any, bring: (wish: Values) => void) => void>;
  }
}

/** See views/panel.py. */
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
