export default {
  extends: "stylelint-config-recommended",
  rules: {
    // Rules are grouped by component, and this one would order them across components.
    "no-descending-specificity": null,
  },
};
