import { caseReader } from '../case/reader.ts';
import { DETECTORS } from './detectors/detectors.ts';

/** A case may name any detector, and `case/` knows none of them. */
export const { loadCase, parseCase, jsonSchema } = caseReader(DETECTORS);
