import { type AST, RegExpParser } from '@eslint-community/regexpp';

const MOST_SAMPLES = 12;
const MOST_LOOPS = 24;
const LONGEST_SAMPLE = 120;
// The first of these that a class accepts stand for it.
const STAND_INS = [...'a1 A_-./:\\\t\n,;=&?#@!"\'<>()[]{}*+|~^$%`\0'];

/** What leads up to a part of a pattern that can repeat, and one turn of it. */
export interface Loop {
  before: string;
  unit: string;
}

export interface Pattern {
  /** Texts that match, taking each alternative at least once. */
  samples: string[];
  loops: Loop[];
  /** The bounds of its counted repeats. */
  limits: number[];
}

type PatternNode = AST.Pattern | AST.Alternative | AST.Element;

function samplesOf(node: PatternNode): string[] {
  switch (node.type) {
    case 'Character':
      return [String.fromCodePoint(node.value)];
    case 'CharacterClass':
    case 'CharacterSet': {
      const accepts = new RegExp(node.raw);
      return STAND_INS.filter((character) => accepts.test(character)).slice(0, 3);
    }
    case 'Quantifier': {
      const turns = samplesOf(node.element).map((sample) =>
        sample.repeat(Math.min(Math.max(node.min, 1), 16)),
      );
      return (node.min === 0 ? ['', ...turns] : turns).map((sample) => sample.slice(0, LONGEST_SAMPLE));
    }
    case 'Alternative': {
      const parts = node.elements.map(samplesOf);
      const ways = Math.max(1, ...parts.map(({ length }) => length));
      return Array.from({ length: ways }, (_, way) =>
        parts
          .map((part) => part[way % part.length] ?? '')
          .join('')
          .slice(0, LONGEST_SAMPLE),
      );
    }
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup':
      return node.alternatives.flatMap(samplesOf).slice(0, MOST_SAMPLES);
    default:
      return [''];
  }
}

function findLoops(node: PatternNode, before: string, found: Pattern): void {
  if (found.loops.length >= MOST_LOOPS) return;
  if (node.type === 'Quantifier') {
    if (node.max > 4 && node.max < Infinity) found.limits.push(node.max);
    for (const unit of node.max > 20 ? samplesOf(node.element).slice(0, 3) : []) {
      // A pattern that is not anchored starts again at every place, so what leads up to the loop can repeat too.
      if (unit) found.loops.push({ before, unit }, ...(before ? [{ before: '', unit: before + unit }] : []));
    }
    findLoops(node.element, before, found);
  } else if (node.type === 'Alternative') {
    node.elements.reduce((sofar, element) => {
      findLoops(element, sofar, found);
      return (sofar + (samplesOf(element)[0] ?? '')).slice(0, LONGEST_SAMPLE);
    }, before);
  } else if ('alternatives' in node) {
    for (const alternative of node.alternatives) findLoops(alternative, before, found);
  }
}

/** Reads a regular expression as JavaScript or Python writes it. The expression itself is never run. */
export function readPattern(source: string): Pattern | undefined {
  try {
    const common = source.replaceAll('(?P<', '(?<').replace(/^\(\?[a-zA-Z]+\)|\\[AZ]/g, '');
    const tree = new RegExpParser().parsePattern(common);
    const pattern: Pattern = { samples: samplesOf(tree).filter(Boolean), loops: [], limits: [] };
    findLoops(tree, '', pattern);
    return pattern;
  } catch {
    return undefined;
  }
}
