# There is no `nav`: every page in site/ appears by itself.
site_name: Balance handbook
docs_dir: site
site_dir: build
strict: true

theme:
  name: material
  font: false  # web fonts would come from another host
  icon:
    logo: material/scale-balance
  features:
    - content.code.copy
    - navigation.sections
    - navigation.top
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
      accent: blue
      toggle:
        icon: material/weather-night
        name: Switch to dark mode
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
      accent: blue
      toggle:
        icon: material/weather-sunny
        name: Switch to light mode

# A game's own page links to its sheet, and to where it is played.
not_in_nav: |
  /playtester-sheets/
  /play/

extra:
  publish_designs: false  # true also publishes the design files, whole workbooks and playtest logs

plugins:
  - search:
      separator: '[\s\-,:!?=\[\]()"“”/]+'

markdown_extensions:
  - admonition
  - attr_list
  - md_in_html
  - sane_lists
  - tables
  - toc:
      permalink: true

extra_css:
  - assets/balancebook/handbook.css
  - assets/balancebook/play.css
extra_javascript:
  - assets/balancebook/charts.js
  - assets/balancebook/folds.js
  - assets/balancebook/signs.js
  - assets/balancebook/play.js
  - assets/balancebook/printing.js
  - assets/balancebook/replay.js
  - assets/balancebook/sorting.js
  - assets/balancebook/versions.js
  - assets/balancebook/what-if.js
