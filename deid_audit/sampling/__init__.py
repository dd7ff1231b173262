"""Drawing a warehouse's patients for annotation, so that an audit of them speaks of it all."""

from deid_audit.sampling.drawing import Sample, draw
from deid_audit.sampling.forecast import Forecast, forecast
from deid_audit.sampling.premarks import premarkers
from deid_audit.sampling.run import check_sample_folder, sample, warehouse_notes, write_sample
from deid_audit.sampling.settings import SampleSettings
from deid_audit.sampling.tasks import INSTRUCTIONS_NAME, TOOLS
