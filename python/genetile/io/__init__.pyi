from .dataset import Dataset as Dataset
from .reading import read as read
from .reading import read_dataset as read_dataset
from .sample_sheets import read_sample_sheet as read_sample_sheet
from .text import read_text as read_text
from .text_tables import read_table as read_table
from .writing.files import write as write
from .writing.files import write_gmt as write_gmt
