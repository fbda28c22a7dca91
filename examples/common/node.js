// Goes before the JavaScript of each program that is built as WebAssembly, to run under Node.
/* global Module, ENV, FS, process, require */

// Emscripten would make up an environment of its own.
Module.preRun = [() => Object.assign(ENV, process.env)];

// And it would take each standard stream for a terminal.
Module.onRuntimeInitialized = () => {
  for (const fd of [0, 1, 2]) FS.getStream(fd).tty = require("node:tty").isatty(fd);
};
