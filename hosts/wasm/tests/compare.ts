// The comparison of a Worker's objects with the answers.

export interface Answer {
  number: number;
  sha256: string;
}

/** The places at which `got` is not `answers`. */
export function differences(got: Answer[], answers: Answer[]): number[] {
  return Array.from({ length: Math.max(got.length, answers.length) }, (_, place) => place).filter((place) =>
    got.at(place)?.number !== answers.at(place)?.number || got.at(place)?.sha256 !== answers.at(place)?.sha256);
}
