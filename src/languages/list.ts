// Every language, one to a line.
export { c } from './c/c.ts';
export { go } from './go/go.ts';
export { java } from './java/java.ts';
export { javascript } from './javascript/javascript.ts';
export { php } from './php/php.ts';
export { python } from './python/python.ts';
export { ruby } from './ruby/ruby.ts';
export { rust } from './rust/rust.ts';
