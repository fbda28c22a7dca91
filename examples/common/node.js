// Goes before the JavaScript of each program that is built as WebAssembly, to run under Node.
/* global Module, ENV, process */

// Emscripten would make up an environment of its own.
Module.preRun = [() => Object.assign(ENV, process.env)];
