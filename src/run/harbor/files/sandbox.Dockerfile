COPY . /opt/pdesk/
RUN chmod +x /opt/pdesk/pdesk && /opt/pdesk/pdesk --version
ENTRYPOINT ["sh", "/opt/pdesk/start.sh"]
