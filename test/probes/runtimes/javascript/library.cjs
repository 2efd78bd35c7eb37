exports.branch = (isTaken) => {
  if (isTaken) {
    return 'taken';
  }
  return 'passed';
};
