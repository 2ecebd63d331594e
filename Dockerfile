# The app with PyTorch's CPU build, on the port that Hugging Face Spaces and ModelScope expect. See docs/hosting.md.
FROM python:3.11-slim

ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" torch==2.13.0

WORKDIR /source
COPY pyproject.toml LICENSE README.md app.py ./
COPY .streamlit/config.toml .streamlit/
COPY examples examples
COPY pages pages
COPY transformer transformer
RUN pip install --no-cache-dir .

# Spaces run a container as user 1000.
RUN useradd --create-home --uid 1000 glass
USER glass
WORKDIR /home/glass

ENV STREAMLIT_SERVER_HEADLESS=true STREAMLIT_SERVER_MAX_UPLOAD_SIZE=20
# These hosts show the app in a frame, where browsers refuse this cookie. No visitor has any rights for it to protect.
ENV STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION=false
EXPOSE 7860
# A host's logs may be public. So no secret link is printed, and no visitor can open folders or download models.
CMD ["glass-transformer", "--host", "0.0.0.0", "--port", "7860", "--no-host-rights"]
