website:
  search: {location: navbar, type: overlay}
  page-navigation: true
  favicon: site/icon.svg
  navbar:
    background: light
    logo: site/icon.svg
    logo-alt: The front page
    left:
      - {text: Lessons, href: index.ipynb}
      - {text: Guides, href: guide/install.ipynb}
      - {text: Reference, href: api/index.ipynb}
  sidebar:
    - id: lessons
      title: Lessons
      contents:
        - {text: The course, href: index.ipynb}
        - {section: Counting, contents: [auto: "/0[1-7]_*.ipynb"]}
        - {section: Neural networks, contents: [auto: "/0[89]_*.ipynb", auto: "/1[01]_*.ipynb"]}
        - {section: Attention and its uses, contents: [auto: "/1[2-9]_*.ipynb"]}
    - id: guides
      title: Guides
      contents:
        - guide/install.ipynb
        - guide/glossary.ipynb
        - guide/teaching.ipynb
        - guide/own_data.ipynb
        - guide/scaling.ipynb
        - guide/benchmarks.ipynb
        - guide/architecture.ipynb
    - id: reference
      title: Reference
      collapse-level: 2
      contents:
        - {text: Public names, href: api/index.ipynb}
        - section: The library's source
          contents:
            - {section: Corpora, contents: [auto: "api/corpora/*.ipynb"]}
            - {section: Reading files, contents: [auto: "api/files/*.ipynb"]}
            - {section: Tokens and counts, contents: [auto: "api/text/*.ipynb"]}
            - {section: Classifiers, contents: [auto: "api/classify/*.ipynb"]}
            - {section: Word vectors, contents: [auto: "api/embed/*.ipynb"]}
            - {section: Language models, contents: [auto: "api/generate/*.ipynb"]}
            - {section: Translators, contents: [auto: "api/translate/*.ipynb"]}
            - {section: Summarizers, contents: [auto: "api/summaries/*.ipynb"]}
            - {section: Parts of models, contents: [auto: "api/models/*.ipynb"]}
            - {section: Training, contents: [auto: "api/training/*.ipynb"]}
            - {section: Compiled loops, contents: [auto: "api/kernels/*.ipynb"]}
            - {section: Saving and loading, contents: [auto: "api/storage/*.ipynb"]}
            - section: Commands and shared parts
              contents: [auto: "api/[!i]*.ipynb"]  # all but the index
        - section: The lessons' supports
          contents:
            - {section: Views and plots, contents: [auto: "api/display/*.ipynb"]}
            - {section: Diagrams, contents: [auto: "api/diagrams/*.ipynb"]}
            - {section: Explorers, contents: [auto: "api/explore/*.ipynb"]}
            - {section: Solutions, contents: [auto: "exercises/*.ipynb"]}

lang: en-GB
format-links: false
format:
  html:
    theme: default  # most named themes load fonts from another site
    linkcolor: "#00629b"
    highlight-style: a11y-light
    html-math-method: mathml
    toc: true
    grid: {sidebar-width: 250px, body-width: 880px, margin-width: 220px}
    css: site/style.css
    include-after-body: site/explorer.html
