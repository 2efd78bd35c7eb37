import { compact } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import type { Finding, Gap } from '../../verdict/verdict.ts';
import { type Content, type Html, html, lines } from '../html/html.ts';
import type { Reviewed } from '../review/reviewed.ts';
import { findingRows } from '../review/sides.ts';

function detailOf(finding: Finding): string {
  const rows = findingRows(finding).map(([label, text]) => `${label}: ${text}`);
  return compact([finding.summary, ...rows]).join('\n');
}

/** A gap is an error and never a skip, since readers of JUnit count a skip as a pass. */
function resultOf(findings: Finding[], gaps: Gap[]): Content {
  const [[finding], [gap]] = [findings, gaps];
  const told = gaps.map(({ summary, detail }) => [summary, detail].filter(Boolean).join('\n'));
  const text = lines([...findings.map(detailOf), ...told].join('\n\n'));
  if (finding) return html`<failure type="${finding.kind}" message="${finding.summary}">${text}</failure>`;
  return gap && html`<error type="${gap.code}" message="${gap.summary}">${text}</error>`;
}

function suiteOf({ verdict, record }: Reviewed) {
  const { findings, gaps, checks, leads, untested, patch } = verdict;
  const nameOf = ({ check }: { check?: string }): string => check ?? 'required evidence';
  const names = new Set(['build', ...checks.map(({ name }) => name), ...[...findings, ...gaps].map(nameOf)]);
  const cases = [...names].map((name) => ({
    name,
    findings: findings.filter((each) => nameOf(each) === name),
    gaps: gaps.filter((each) => nameOf(each) === name),
  }));
  const failures = cases.filter((each) => each.findings.length > 0).length;
  const errors = cases.filter((each) => each.findings.length === 0 && each.gaps.length > 0).length;
  const remarks = [
    ...leads.map(({ summary }) => `Lead: ${summary}`),
    ...untested.map((text) => `Never tested: ${text}`),
  ];
  const suite = `${verdict.case}: ${patch.name}`;
  const markup: Html = html`<testsuite name="${suite}" tests="${cases.length}" failures="${failures}" errors="${errors}" skipped="0" timestamp="${record.createdAt.slice(0, 19)}">
    <properties><property name="outcome" value="${verdict.outcome}"/><property name="run" value="${verdict.run}"/></properties>
    ${cases.map((each) => html`<testcase classname="${suite}" name="${each.name}">${resultOf(each.findings, each.gaps)}</testcase>\n`)}<system-out>${lines(remarks.join('\n'))}</system-out>
    </testsuite>\n`;
  return { markup, tests: cases.length, failures, errors };
}

/** One suite a patch, and one test a check. */
export function junitReport(runs: Reviewed[]): string {
  const suites = runs.map(suiteOf);
  const sum = (name: 'tests' | 'failures' | 'errors'): number => sumBy(suites, (suite) => suite[name]);
  const xml = html`<?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="patchassay" tests="${sum('tests')}" failures="${sum('failures')}" errors="${sum('errors')}">
    ${suites.map(({ markup }) => markup)}</testsuites>\n`;
  // HTML allows these two, and XML does not.
  return xml.toString().replace(/[\ufffe\uffff]/g, '\ufffd');
}
