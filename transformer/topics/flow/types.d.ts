// The picture's data. See picture.py.
export interface Strips { step: string; symbol: string; caption: string; role: string; sign: string; values: string; rows: string; features: number[]; extent: string; limit: number; head: number | null; own_features: number[] | null }
export interface HeadWeights { head: number; values: string }
export interface Attention { step: string; is_cross: boolean; head: number; heads: HeadWeights[] }
export interface Box { name: string; kind: "input" | "attention" | "feed_forward" | "residual" | "norm" | "memory" | "output"; sublayer: string; title: string; note: string; is_off: boolean; strips: Strips[]; attention: Attention | null }
export interface Guess { tokens: number[]; labels: string[]; probabilities: number[]; taken: number; is_given: boolean }
export interface Band { stack: string; job: string; tokens: string[]; first: number; total: number; layer: number; layers: number; boxes: Box[] }
export interface Picture { bands: Band[]; guesses: Guess[]; guesses_title: string; featured: number; opened: string; spotlight: string; caption: string; cell: [string, number[]] | null; token: [string, number] | null; head: number | null; heads: number; width: number; can_play: boolean }
export interface Flow { picture: Picture; page: string; params: Record<string, string>; learned: string[]; working: { lines: unknown[]; whole: boolean } }
