- id: polycert-check
  name: polycert check
  description: Check every changed polycert certificate
  entry: python -I -m polycert.hook --brief
  language: python
  files: (?i)\.cert$
