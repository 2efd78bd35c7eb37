const { downloadResponse } = require(`${process.cwd()}/responses.js`);

const respond = (fields) =>
  downloadResponse({ name: 'a.txt', type: 'text/plain', data: Buffer.from('hello'), ...fields });

/** Whether these fields make a line of the response start with `X-Marker`. A folded line does not. */
function addsLine(fields) {
  try {
    return /[\r\n]X-Marker/i.test(String(respond(fields)));
  } catch {
    return false;
  }
}

module.exports = { addsLine, respond };
