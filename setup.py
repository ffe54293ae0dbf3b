"""Build the package from the facts in settings.ini."""

from configparser import ConfigParser

from setuptools import find_packages, setup

parser = ConfigParser()
parser.read("settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]
extras = {
    name: settings[f"{name}_requirements"].split() for name in ("lab", "grading", "dev", "bench")
}

setup(
    version=settings["version"],
    license_expression=settings["license"],
    python_requires=f">={settings['min_python']}",
    install_requires=settings["requirements"].split(),
    extras_require=extras | {"dev": extras["dev"] + extras["grading"]},
    # The notebooks that a student's copy is made from ship inside the package.
    packages=[*find_packages(include=["textnb", "textnb.*"]), "textnb.assets", "textnb.course"],
    package_dir={"textnb": "textnb", "textnb.course": "nbs"},
    package_data={
        "": ["py.typed", "*.pyi"],
        "textnb.assets": ["*.json", "assignments/*.ipynb"],
        "textnb.course": ["*.ipynb", "guide/*.ipynb", "api/**/*.ipynb"],
    },
    include_package_data=False,
)
