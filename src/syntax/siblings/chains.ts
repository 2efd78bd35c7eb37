import { isAccess, isName, mayBeVariable } from '../tokens.ts';
import { freeNames, matchShape, type Renaming, type Shape, shapeOf } from './shape.ts';

/** No name holds it, so it can join the names of a chain into one token. */
const LINK = '·';

const rootOf = (token: string): string => token.split(LINK)[0] ?? '';

/** Each argument such as `req.query.name` becomes one token. */
function folded(tokens: string[]): string[] {
  const result: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    let end = at;
    if (/^[(,]$/.test(tokens[at - 1] ?? '') && mayBeVariable(tokens, at))
      while (isAccess(tokens[end + 1]) && isName(tokens[end + 2] ?? '')) end += 2;
    if (!/^[),]$/.test(tokens[end + 1] ?? '')) end = at;
    result.push(tokens.slice(at, end + 1).join(LINK));
    at = end;
  }
  return result;
}

/** The shape in which a chain of members stands for a variable. */
export function looseShapeOf(shape: Shape): Shape {
  const [tokens, free] = [folded(shape.tokens), freeNames(shape)];
  const loose = shapeOf(tokens, new Set(tokens.filter((token) => free.includes(rootOf(token)))));
  // A chain from a global is no variable, and must be found as it is written.
  return loose.anchors.some((anchor) => anchor.includes(LINK)) ? shape : loose;
}

export function matchLoosely(loose: Shape, tokens: string[]): Renaming | undefined {
  const renaming = matchShape(loose, folded(tokens));
  return renaming && new Map([...renaming].map(([own, name]) => [rootOf(own), rootOf(name)]));
}
