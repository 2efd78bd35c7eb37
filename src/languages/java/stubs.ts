import { programStubs } from '../common/program-stubs.ts';
import { type StubWriter, unfilled } from '../common/stubs.ts';

const PROBE = 'checks/Probe.java';
const SUPPORT = 'checks/JsonLines.java';
const CLASS_PATH = 'target/classes:patchassay-probe';

const probe = (task: string): string => `public final class Probe {
  /** ${task} An exception refuses it. */
  static String probe(String input) throws Exception {
    throw new UnsupportedOperationException("${unfilled(PROBE)}");
  }

  public static void main(String[] arguments) throws Exception {
    JsonLines.serve(Probe::probe);
  }
}
`;

const JSON_LINES = String.raw`import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Speaks patchassay's protocol for string inputs: one line of JSON in, and one line out. */
final class JsonLines {
  interface Call {
    String apply(String input) throws Exception;
  }

  private static String decode(String line) {
    if (!line.startsWith("\"")) throw new IllegalArgumentException("not a string");
    StringBuilder text = new StringBuilder();
    for (int at = 1; line.charAt(at) != '"'; at++) {
      if (line.charAt(at) != '\\') {
        text.append(line.charAt(at));
      } else if (line.charAt(++at) == 'u') {
        text.append((char) Integer.parseInt(line.substring(at + 1, at + 5), 16));
        at += 4;
      } else {
        int control = "bfnrt".indexOf(line.charAt(at));
        text.append(control < 0 ? line.charAt(at) : "\b\f\n\r\t".charAt(control));
      }
    }
    return text.toString();
  }

  private static String encode(String text) {
    if (text == null) return "null";
    StringBuilder json = new StringBuilder("\"");
    for (char unit : text.toCharArray()) {
      boolean isPlain = unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\';
      json.append(isPlain ? String.valueOf(unit) : String.format("\\u%04x", (int) unit));
    }
    return json.append('"').toString();
  }

  static void serve(Call probe) throws IOException {
    // What the project prints must not be taken for an answer.
    PrintStream answers = System.out;
    System.setOut(System.err);
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = lines.readLine()) != null; answers.flush()) {
      try {
        answers.println(encode(probe.apply(decode(line))));
      } catch (Exception refusal) {
        answers.println("{\"error\":" + encode(refusal.toString()) + "}");
      }
    }
  }
}
`;

export const stubs: StubWriter = {
  write: (request) =>
    programStubs(request, {
      probe: { path: PROBE, text: probe(request.task) },
      build: `mkdir -p patchassay-probe && javac -cp ${CLASS_PATH} -d patchassay-probe "$CASE_DIR/${PROBE}" "$CASE_DIR/${SUPPORT}"`,
      run: `java -cp ${CLASS_PATH} Probe`,
      hint: "The last command builds the probe. Add the jars that the project needs to its class path, here and in the probe's `run`.",
      support: { path: SUPPORT, text: JSON_LINES },
    }),
};
