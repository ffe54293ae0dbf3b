# nbdev looks for this file. The site's settings are in the one at the top of the repository.
project:
  type: website
  post-render: quarto --version  # any post-render step makes nbdev render in place
metadata-files: [nbdev.yml, ../_quarto.yml]
