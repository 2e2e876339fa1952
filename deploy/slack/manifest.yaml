display_information:
  name: Coordigent
  description: Approve and steer coding agents from Slack
features:
  bot_user:
    display_name: coordigent
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /coordigent
      description: Message agents and answer their requests
      usage_hint: help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - chat:write
      - commands
      - channels:history
      - groups:history
      - im:history
      - im:write
      - users:read
      - files:write
      - reactions:write
settings:
  event_subscriptions:
    bot_events:
      - message.channels
      - message.groups
      - message.im
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
