site_name: partiscore
strict: true
use_directory_urls: false

theme:
  name: material
  font: false  # no request leaves the site
  features: [content.code.copy, navigation.sections, navigation.footer, search.highlight]

extra_css: [style.css]
extra:
  generator: false

nav:
  - index.md
  - installing.md
  - Tutorials:
      - tutorials/cells.md
      - tutorials/linkage.md
      - tutorials/releases.md
      - tutorials/masks.md
      - tutorials/benchmark.md
  - Questions:
      - from-sklearn.md
      - which-measure.md
      - best.md
      - intervals.md
      - differences.md
      - changes.md
      - consensus.md
  - Fields:
      - objects.md
      - entities.md
      - communities.md
      - memberships.md
  - Reference:
      - inputs.md
      - engines.md
      - command.md
      - plots.md
      - measures.md
      - glossary.md
      - api.md
      - performance.md
      - numerics.md
      - limits.md
      - architecture.md

hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/

validation:
  anchors: warn
  omitted_files: warn

markdown_extensions:
  - l2m4m:LaTeX2MathMLExtension
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
