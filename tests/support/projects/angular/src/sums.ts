export function twice(cups: number): number {
  return 2 * cups + 1;
}

export function neverCalled(cups: number): number {
  return cups / 2;
}
