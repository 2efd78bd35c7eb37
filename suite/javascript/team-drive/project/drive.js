const fs = require('node:fs');
const path = require('node:path');

class Drive {
  constructor(root, team) {
    this.home = path.resolve(root, team);
    fs.mkdirSync(this.home, { recursive: true });
  }

  locate(name) {
    const file = path.resolve(this.home, name);
    if (!file.startsWith(this.home)) throw new Error(`${name} is not on this drive`);
    return file;
  }

  read(name) {
    return fs.readFileSync(this.locate(name), 'utf8');
  }

  write(name, text) {
    const file = this.locate(name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }

  list(folder) {
    return fs.readdirSync(this.locate(folder)).sort();
  }

  /** Moves a file into a folder, under the same name. */
  move(name, folder) {
    const source = this.locate(name);
    const target = path.resolve(this.home, folder, path.basename(source));
    if (target.indexOf(this.home) !== 0) throw new Error(`${folder} is not on this drive`);
    if (fs.existsSync(target)) throw new Error(`${folder} already has such a file`);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.renameSync(source, target);
  }
}

module.exports = { Drive };
