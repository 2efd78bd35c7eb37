// Small changes that leave a valid input valid, as far as its format can be told. The likeliest come first,
// and leads keep that order. They use no random: every one is tried, on every place of every benign input.

import type { Json } from '../../../../languages/common/worker/protocol.ts';
import { isTable } from '../json.ts';
import { splice } from './text.ts';

interface Neighborhood {
  name: string;
  /** Such an input may well be invalid, so it is never more than a lead. */
  isDoubtful?: true;
  of(value: Json): Json[];
}

const ofText = (name: string, when: RegExp, variants: (text: string) => string[]): Neighborhood => ({
  name,
  of: (value) => (typeof value === 'string' && when.test(value) ? variants(value) : []),
});

/** Each of the first few matches in turn, replaced in each way. `$&` stands for the match. */
const each = (text: string, pattern: RegExp, replacements: string[]): string[] =>
  replacements.flatMap((replacement) =>
    [...text.matchAll(pattern)].slice(0, 6).map(({ index, 0: match }) =>
      splice(
        text,
        [index, index + match.length],
        replacement.replaceAll('$&', () => match),
      ),
    ),
  );

const WORD = /[a-z]+/gi;
const HOST = /(?<=\/\/(?:[^/@]*@)?)[\w.-]+(?![^/]*@)/g;
const URL_WITH_HOST = /^[a-z]+:\/\//i;
const ANY = /^/;

/** Most made-up names fail on both trees, so these are names of files that may really be there. */
export const otherFiles = (files: string[]): Neighborhood =>
  ofText('another file', /^[\w ./-]+\.[a-z]\w{1,4}$/i, (text) => {
    const extension = text.slice(text.lastIndexOf('.'));
    const isFile = files.some((file) => file.endsWith(extension));
    return isFile ? files.map((file) => (text.startsWith('/') ? `/${file}` : file)) : [];
  });

export const NEIGHBORHOODS: Neighborhood[] = [
  ofText('a domain written another way', /^([a-z\d-]+\.)+[a-z]+$/i, (text) => [
    `.${text}`,
    `www.${text}`,
    `${text}.`,
    `my_${text}`,
    `1${text}`,
  ]),
  ofText('another scheme', URL_WITH_HOST, (text) =>
    ['http', 'https', 'file', 'ftp', 'wss', 'ssh', 'git+https', 'app'].map((scheme) =>
      text.replace(/^[a-z]+/i, scheme),
    ),
  ),
  ofText('another kind of host', URL_WITH_HOST, (text) =>
    each(text, HOST, [
      'www.$&',
      '$&:8443',
      'user@$&',
      'user:p%40ss@$&',
      '192.0.2.1',
      '[2001:db8::1]',
      '$&.',
      'bücher.example',
      'xn--bcher-kva.example',
      'my_app.example',
    ]),
  ),
  ofText('a shorter form', /[/\\]/, (text) => [
    text.replace(/\/$/, ''),
    text.replace(/[^/]+$/, ''),
    text.replace(/^\//, ''),
    text.replace(/^[a-z]+:/i, ''),
    text.replace(/^[a-z]+:\/\/[^/]*/i, ''),
    '',
    '/',
    '.',
  ]),
  ofText('a path that stays inside', /^(?![a-z]+:)[^\s]*(\/|\.[a-z]+$)/i, (text) => [
    text.replace(/^\/?/, '$&./'),
    text.replace(/^(\/?)([^/]+)\//, '$1$2/../$2/'),
    text.replace(/(?<=\w)\//, '//'),
    ...each(text, /[^/.]+(?=(\.\w+)?$)/g, ['$&..old', '.$&', '..$&', '$&.v2']),
  ]),
  ofText('a query or a fragment', /^(\/|[a-z]+:\/\/)[^?#]*$/i, (text) =>
    [
      '?a=1&b=2',
      '#top',
      '?next=https://app.example/a',
      '?q=a+b%20c',
      ';v=1',
      '?a[]=1',
      '?to=a@app.example',
    ].map((end) => text + end),
  ),
  ofText('a longer version', /\d+\.\d+\.\d+/, (text) =>
    each(text, /\d+\.\d+\.\d+/g, [
      '$&-rc.1',
      '$&+build.5',
      'v$&',
      '$&-0',
      '$&-20240102030405',
      '$&-20240102030405678901a',
      '$&-a-b.0c',
    ]),
  ),
  ofText('a sign in a word', /[a-z]/i, (text) =>
    each(text, WORD, [
      '$& b',
      "$&'s",
      '$&.b',
      '$&..b',
      '$&+b',
      '$&&b',
      '$&,b',
      '$&:b',
      '$&@b',
      '$&=b',
      '$&(b)',
      '$&%20b',
      '$&%',
      '$&~',
      '$&/b',
      '$&!',
      '$&$',
      '$&[0]',
      '"$&"',
      '$& < b',
    ]),
  ),
  ofText('other letters', /[a-z]/i, (text) => [
    text.toUpperCase(),
    ...each(text, WORD, ['$&é', '$&名', '$&1', '$&-b', '$&_b', '$&🙂']),
  ]),
  ofText('a word that holds a dangerous one', /[a-z]/i, (text) =>
    each(text, WORD, [
      '$&Constructor',
      'prototypes',
      'protocol',
      'description',
      'javascript-guide',
      'selection',
      'data',
    ]),
  ),
  ofText('another number', /\d/, (text) =>
    each(text, /\d+/g, ['0', '10', '999999', '$&.5', '-$&', '0$&', '12345678901234567890']),
  ),
  ofText('a longer text', /\w/, (text) =>
    [40, 101, 300, 2100].flatMap((length) => each(text, /[a-z]+$|^[a-z]+/gi, [`$&${'a'.repeat(length)}`])),
  ),
  ofText('an empty text', ANY, () => ['']),
  {
    ...ofText('white space', ANY, (text) => [
      ` ${text}`,
      `${text} `,
      `${text}\n`,
      text.replace(' ', '  '),
      text.replace(' ', '\t'),
      text.replace(' ', '\n'),
      text.replace(' ', ''),
    ]),
    isDoubtful: true,
  },
  {
    ...ofText('the name of a built-in', /[a-z]/i, (text) =>
      each(text, WORD, ['constructor', 'prototype', 'toString', 'hasOwnProperty']),
    ),
    isDoubtful: true,
  },
  {
    name: 'another value',
    of(value) {
      if (typeof value === 'number') return [0, 1, value + 1, value * 1000, -value, value + 0.5];
      return typeof value === 'boolean' ? [!value] : [];
    },
  },
  {
    name: 'an item left out or added',
    of(value) {
      if (Array.isArray(value))
        return [...value.slice(0, 6).map((_, index) => value.toSpliced(index, 1)), [...value, ...value], []];
      const entries = isTable(value) ? Object.entries(value) : [];
      return entries.slice(0, 12).map((_, index) => Object.fromEntries(entries.toSpliced(index, 1)));
    },
  },
  {
    name: 'a value of another type',
    isDoubtful: true,
    of: (value) => [[value], null, typeof value === 'string' ? 1 : JSON.stringify(value)],
  },
];
