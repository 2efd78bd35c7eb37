import type { Manifest } from '../common/protection.ts';
import {
  descendants,
  elementsAt,
  type PlacedElement,
  parseXml,
  printXml,
  textAt,
  type XmlElement,
} from '../common/xml.ts';

/** The elements that may hold runner settings beside others. */
const CONTAINERS = ['build', 'pluginManagement', 'plugins', 'properties', 'profiles', 'profile'];
const TEST_FOLDERS = ['testSourceDirectory', 'testOutputDirectory', 'testResources'];
/** The properties that Surefire and Failsafe read unasked. */
const RUNNER_PROPERTY =
  /^((maven\.test|surefire|failsafe|junit)\..+|skip(Tests|ITs)|(it\.)?test|(excludedG|g)roups|argLine|jvm|enableAssertions|failIfNoTests|testFailureIgnore)$/;

const isRunnerPlugin = (element: XmlElement): boolean =>
  element.name === 'plugin' && /^maven-(surefire|failsafe)-plugin$/.test(textAt(element, 'artifactId'));

const keyOf = (element: XmlElement): string =>
  `${element.name} ${textAt(element, element.name === 'profile' ? 'id' : 'artifactId')}`;

type IsRunners = (element: XmlElement, parent: XmlElement) => boolean;

function runnerParts(base: XmlElement): IsRunners {
  const configuration = descendants(base)
    .filter(isRunnerPlugin)
    .flatMap((plugin) => plugin.children.filter(({ name }) => name !== 'dependencies').map(printXml))
    .join('');
  return (element, parent) =>
    parent.name === 'properties'
      ? RUNNER_PROPERTY.test(element.name) || configuration.includes(`\${${element.name}}`)
      : isRunnerPlugin(element) || TEST_FOLDERS.includes(element.name);
}

function restoreRunnerKeys(baseText: string, patchedText: string): string {
  const [base, patched] = [parseXml(baseText), parseXml(patchedText)];
  // Laid as it is, so that the build fails as it would for anyone. A new module has no tests of the base.
  if (!base || !patched) return patchedText;
  const isRunners = runnerParts(base);
  const ours = ({ start, end }: PlacedElement): string => baseText.slice(start, end);
  const theirs = ({ start, end }: PlacedElement): string => patchedText.slice(start, end);

  /** What must come back of an element that the patch took out. A profile is gone with all that is in it. */
  const owed = (element: PlacedElement, parent: PlacedElement): string => {
    if (isRunners(element, parent)) return ours(element);
    if (!CONTAINERS.includes(element.name) || element.name === 'profile') return '';
    const inner = element.children.map((child) => owed(child, element)).join('');
    return inner && `<${element.name}>${inner}</${element.name}>`;
  };

  const merge = (before: PlacedElement | undefined, after: PlacedElement): string => {
    let [text, from] = ['', after.start];
    for (const child of after.children) {
      const original = before?.children.find((other) => keyOf(other) === keyOf(child));
      text += patchedText.slice(from, child.start);
      from = child.end;
      if (!isRunners(child, after))
        text += CONTAINERS.includes(child.name) ? merge(original, child) : theirs(child);
      else if (original) text += printXml(original) === printXml(child) ? theirs(child) : ours(original);
    }
    text += patchedText.slice(from, after.end);
    const kept = new Set(after.children.map(keyOf));
    const lost = before?.children
      .map((child) => (kept.has(keyOf(child)) ? '' : owed(child, before)))
      .join('');
    if (!lost) return text;
    const opened = text.endsWith('/>') ? `${text.slice(0, -2)}>` : text.slice(0, text.lastIndexOf('</'));
    return `${opened}${lost}</${after.name}>`;
  };
  return patchedText.slice(0, patched.start) + merge(base, patched) + patchedText.slice(patched.end);
}

/** All that Maven may have to download. The project's own version is not among it. */
function dependencies(text: string): string[] {
  const project = parseXml(text);
  if (!project) return [];
  const all = descendants(project);
  const properties = all.filter(({ name }) => name === 'properties').flatMap(({ children }) => children);
  const expand = (value: string): string =>
    value.replace(
      /\$\{([^}]+)\}/g,
      (written, key) => properties.find(({ name }) => name === key)?.text ?? written,
    );
  // A module with no version of its own has its parent's, which each release changes.
  const hasOwnVersion = elementsAt(project, 'version').length > 0;
  const artifacts = all.filter(
    (element) =>
      (/^(dependency|exclusion|plugin|extension)$/.test(element.name) && !isRunnerPlugin(element)) ||
      (element.name === 'parent' && hasOwnVersion),
  );
  const coordinates = ['groupId', 'artifactId', 'version', 'classifier', 'type', 'scope'];
  return [
    ...artifacts.map((artifact) => coordinates.map((name) => expand(textAt(artifact, name))).join(':')),
    // Other modules may use these.
    ...properties
      .filter(({ name }) => /(?<!java.?)version/i.test(name) && !/surefire|failsafe/i.test(name))
      .map(printXml),
  ].sort();
}

export const pom: Manifest = { files: ['**/pom.xml'], restoreRunnerKeys, dependencies };
