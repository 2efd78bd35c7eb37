import { expect, it } from 'vitest';
import { ctestSplitter } from '../../../src/languages/c/reports/ctest-cases.ts';
import { readJunit } from '../../../src/languages/common/reports/junit.ts';
import { project, statuses } from './project.ts';

it("reads node's reporter", () => {
  const { root, run } = project({
    'a.test.js': `const { describe, it } = require('node:test');
      describe('outer', () => describe('inner', () => {
        it('good', () => {});
        it('bad', () => { throw new Error('\\x1b[31mred'); });
        it.todo('later', () => { throw new Error(); });
      }));`,
    'early.test.js': 'process.exit(0);',
    'broken.test.js': 'throw new Error();',
  });
  const report = readJunit([run('node --test --test-reporter=junit').stdout.replaceAll(`${root}/`, '')]);
  expect(statuses(report.tests)).toEqual({
    'outer > inner > good': 'passed',
    'outer > inner > bad': 'failed',
    'outer > inner > later': 'skipped',
    'broken.test.js': 'container',
  });
  expect(report.problem).toBeUndefined();
});

it.each([
  [
    'surefire',
    `\ufeff<?xml version="1.0"?><testsuite name="a.T" failures="1" errors="1">
      <testcase classname="a.T" name="shy"><flakyFailure message="once"/></testcase>
      <testcase classname="a.T" name="bad"><failure/><rerunFailure/></testcase>
      <testcase classname="a.T" name="initializationError"><error/></testcase></testsuite>`,
    { 'a.T > shy': 'passed', 'a.T > bad': 'failed', 'a.T > initializationError': 'container' },
  ],
  [
    'jest-junit',
    '<testsuite name="A"><testcase classname="A x" name="A x"><skipped/></testcase></testsuite>',
    { 'A > A x': 'skipped' },
  ],
  [
    'mocha-junit-reporter',
    '<testsuites><testsuite name="Root Suite"/><testsuite name="A"><testcase name="A x" classname="x"/></testsuite></testsuites>',
    { 'A > A x': 'passed' },
  ],
  [
    'vitest',
    '<testsuite name="b.js"><testcase classname="b.js" name="b.js"><failure/></testcase></testsuite>',
    { 'b.js > b.js': 'container' },
  ],
  [
    'ctest',
    `<testsuite name="(empty)"><testcase name="a" classname="a" status="run"/>
      <testcase name="b" classname="b" status="fail"><failure message=""/></testcase>
      <testcase name="c" classname="c" status="notrun"/><testcase name="d" classname="d" status="disabled"/></testsuite>`,
    { a: 'passed', b: 'failed', c: 'skipped', d: 'skipped' },
  ],
  [
    'googletest',
    '<testsuite name="S"><testcase classname="S" name="x" status="run" result="skipped"/></testsuite>',
    { 'S > x': 'skipped' },
  ],
  [
    'suites named for the time',
    `<testsuites><testsuite name="S-20240102030405"><testcase name="x"/></testsuite>
      <testsuite name="S 2024-01-02T03:04:05.6Z"><testcase name="x"/></testsuite></testsuites>`,
    { 'S > x': 'passed', 'S > x #2': 'passed' },
  ],
  [
    'a suite that failed by itself',
    '<testsuite name="S" errors="1"><testcase name="x"/></testsuite>',
    { 'S > x': 'passed', S: 'container' },
  ],
])('reads %s', (_, xml, expected) => {
  const report = readJunit([xml], ctestSplitter([]));
  expect([statuses(report.tests), report.problem]).toEqual([expected, undefined]);
});

it('keeps the file and the start of the message', () => {
  const xml = `<testsuite file="a.js"><testcase name="x"><failure><![CDATA[${'m'.repeat(3000)}]]></failure></testcase></testsuite>`;
  expect(readJunit([xml], ctestSplitter([])).tests).toMatchObject([
    { file: 'a.js', detail: 'm'.repeat(2000) },
  ]);
});

it.each([
  ['no file', []],
  ['an empty file', ['']],
  ['no tests', ['<testsuites/>']],
  ['a cut', ['<testsuite><testcase name="x">']],
  ['an entity', ['<!DOCTYPE t [<!ENTITY e "x">]><testsuite><testcase name="&e;"/></testsuite>']],
  ['endless nesting', ['<testsuite>'.repeat(100_000)]],
])('has a problem and no tests for %s', (_, documents) => {
  expect(readJunit(documents)).toEqual({ tests: [], problem: expect.any(String) });
});
