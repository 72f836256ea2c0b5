// `script.py` writes this module from `engines/games/program/`, which explains each name.
export const i: Record<string, number>;
export const limits: Record<string, number>;
