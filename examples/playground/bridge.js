// Emscripten links this with bridge.c, whose calls it passes on to the host that worker.js makes.
// It copies each function as text, and misreads a comment among the parameters.
/* global addToLibrary, Module */

addToLibrary({
  page_has_policy: () => Module.host.hasPolicy(),
  page_add_group: (rate) => Module.host.addGroup(rate),
  page_add_region: (...figures) => Module.host.addRegion(...figures),
  page_decide: (...figures) => Module.host.decide(...figures),
  page_choice: (number) => Module.host.choice(number),
});
