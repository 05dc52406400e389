// Messages are written for the command line. These are the console's words for the same things.

const OPTIONS = { rebuild: 'Rebuild', adopt: 'Adopt', force: 'Force', from: 'From', to: 'To', param: 'Parameter', sum: 'Control total' };

const spaced = (name) => name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();

export const plain = (message) => message
  .replace(/\b(?:[a-z][a-z0-9]*\.){2,}([A-Z][\w$]*?)(?:Exception|Error)\b/g, (whole, kind) => `${spaced(kind)} error`)
  .replace(/`tranche replay --force`/g, 'Replay with “Force”')
  .replace(/`run --rebuild`/g, 'a run with --rebuild')
  .replace(/Wait for that run to end; `tranche runs` shows it\./, 'Try again when that run has ended.')
  .replace(/, or name it with --file\./, ', or upload one under “Deliveries”.')
  .replace(/`tranche errors [\w.-]+` lists/g, '“Rejects” lists')
  .replace(/ --verbose shows where\./, '')
  .replace(/(?<![\w-])--(rebuild|adopt|force|from|to|param|sum)(?![\w-])/g, (whole, option) => `“${OPTIONS[option]}”`);
