import { programStubs } from '../common/program-stubs.ts';
import { type StubWriter, unfilled } from '../common/stubs.ts';

const PROBE = 'checks/probe.go';

const probe = (task: string): string => `//go:build ignore

package main

import (
	"encoding/json"
	"errors"
	"os"
	// Add the project's packages here, internal ones too.
)

// ${task}
// An error refuses it. The input may have any type that JSON can fill. Log to os.Stderr alone.
func probe(input string) (interface{}, error) {
	return nil, errors.New("${unfilled(PROBE)}")
}

func respond(line json.RawMessage) (interface{}, error) {
	var input string
	if err := json.Unmarshal(line, &input); err != nil {
		return nil, err
	}
	return probe(input)
}

// One line of JSON in, and one line out.
func main() {
	lines, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for line := (json.RawMessage{}); lines.Decode(&line) == nil; {
		result, err := respond(line)
		if err != nil {
			result = map[string]string{"error": err.Error()}
		}
		if err := answers.Encode(result); err != nil {
			panic(err)
		}
	}
}
`;

export const stubs: StubWriter = {
  write: (request) =>
    programStubs(request, {
      probe: { path: PROBE, text: probe(request.task) },
      // Only code inside the module may import its internal packages, and `./...` passes over `_probe`.
      build: `mkdir -p _probe && cp "$CASE_DIR/${PROBE}" _probe && go build -o patchassay-probe _probe/probe.go`,
      run: './patchassay-probe',
      hint: 'The last commands build the probe inside the module.',
    }),
};
