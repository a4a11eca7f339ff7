from .core.errors import InputError as InputError
from .features.catalogue import register_feature as register_feature
from .maps.gaze import Gaze as Gaze
from .model.file import load_model as load_model
from .reports.research.comparison import comparison_figure as comparison_figure
from .reports.research.importance import importance_figure as importance_figure
from .reports.research.measure_plots import time_course_figure as time_course_figure
from .reports.research.saliency import saliency_figure as saliency_figure
from .scoring.measures import register_measure as register_measure
from .training.choices import Choices as Choices
from .workflows.check import check as check
from .workflows.cohort import cohort as cohort
from .workflows.compare import compare as compare
from .workflows.compose import compose as compose
from .workflows.demo import demo as demo
from .workflows.evaluate import evaluate as evaluate
from .workflows.features import export_features as export_features
from .workflows.import_data import import_data as import_data
from .workflows.importance import importance as importance
from .workflows.init import init as init
from .workflows.inspect import inspect as inspect
from .workflows.kit import kit as kit
from .workflows.measures import measures as measures
from .workflows.saliency import saliency as saliency
from .workflows.screen import screen as screen
from .workflows.train import train as train

__version__: str
