website:
  search: true
  page-navigation: true
  navbar:
    background: light
    left:
      - {text: Lessons, href: index.ipynb}
      - {text: Guides, href: guide/install.ipynb}
      - {text: Reference, href: api/index.ipynb}
  sidebar:
    - id: lessons
      title: Lessons
      contents:
        - {text: The course, href: index.ipynb}
        - auto: "/[0-9]*.ipynb"
    - id: guides
      title: Guides
      contents:
        - auto: "guide/*.ipynb"
    - id: reference
      title: Reference
      collapse-level: 1
      contents:
        - auto: api
        - auto: exercises

format-links: false
format:
  html:
    theme: default  # most named themes load fonts from another site
    html-math-method: mathml
    toc: true
    grid: {body-width: 920px, margin-width: 220px}
    code-overflow: wrap
    css: site/style.css
    include-after-body: site/explorer.html
