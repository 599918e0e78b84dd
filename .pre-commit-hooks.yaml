- id: polycert-check
  name: polycert check
  description: Check every changed polycert certificate
  entry: polycert-check --brief
  language: python
  files: \.cert$
