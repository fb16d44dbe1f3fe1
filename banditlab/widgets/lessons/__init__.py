"""The figures and widgets of each lesson, in a module numbered as the lesson is."""
