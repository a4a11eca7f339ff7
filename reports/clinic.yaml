# The clinic file of these examples. docs/administration.md describes every entry.
letterhead: |
  Example Clinic
  1 Example Street
paper: A4
