// The shapes that only the scripts know. Those that Python sends or reads are in protocol.d.ts.
import type * as protocol from "./protocol";
import type { Action, Block, DialogRequest, Envelope, Reply, ViewState } from "./protocol";

export type * from "./protocol";

/** Values of a link. A name that starts with "_" is kept with the page, but left out of the address. */
export type Values = Record<string, string>;
/** Changes to them: null removes a value. */
export type Changes = Record<string, string | null>;
export type Request = protocol.ScreenRequest | protocol.FileRequest | protocol.AssetRequest | protocol.QrCodeRequest;
export type Send = (action: Action) => void;
export type Received = Reply & { file: Uint8Array<ArrayBuffer> };
export type Ask = (request: Request) => Promise<Received>;

/** It moves requests and replies, and nothing more. Only the app has a model dialog. */
export interface Carrier {
  /** The key of what to say while a reply is late. */
  slowNotice?: string;
  ask: Ask;
  openDialog?: ((wanted: DialogRequest) => void) | null;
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
  /** To what is on the screen. */
  link(): string;
  qrCode(link: string): Promise<Blob | undefined>;
  loadModel(wanted: DialogRequest): void;
  plotly(): Promise<any>;
  kinds: Kinds;
  /** Or else the view is one part of somebody's page. */
  isWholePage: boolean;
  /** The actions to this view that have not been answered yet. */
  pending(key: string): Action[];
  /** Whether a change to this value has not been answered yet. */
  changing(name: string): boolean;
}

/** A block on the page: built once, then updated for each new screen. */
export interface Drawn<B = Block> {
  element: HTMLElement;
  update(block: B): unknown;
}

export type Drawer<B> = (app: App, first: B) => Drawn<B>;
export type Kinds = { [B in Block as B["kind"]]: Drawer<B> };

declare global {
  /** See assets.py. */
  const FROM_PYTHON: { words: Record<string, Values>; glossary: Record<string, any>; runFields: string[]; style: string };
  interface Window {
    Plotly?: any;
  }
}

/** A script that makes an axis or a panel of its own gives only these fields, and need not pack its numbers. */
type Only<Whole, Needed extends keyof Whole> = Partial<Whole> & { [Field in Needed]: Whole[Field] };
export type Axis = Only<protocol.Axis, "name" | "indices" | "total">;
export interface Panel extends Omit<Only<protocol.PackedPanel, "title" | "scale" | "index">, "values" | "rows" | "columns" | "flags"> {
  values: string | Float32Array;
  rows: Axis;
  columns: Axis;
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
export type Table = (string | number | null)[][];

/** One opened head: its labels, the rows and columns that are shown, and its weights. */
export interface HeadMap {
  queries: string[];
  keys: string[];
  rows: number[];
  columns: number[];
  weight(query: number, key: number): number;
}
