mod check;
mod commonmark;
mod diff;
mod fuzz;
mod highlight;
mod paste;
mod reading;
mod render;
